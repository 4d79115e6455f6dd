/* What one row means to a reader, and the words for it that all summaries share. */
#ifndef RESULTS_FINDINGS_H
#define RESULTS_FINDINGS_H

#include "results/row.h"

/* The worst first. */
typedef enum {
    FINDING_FAILED,
    FINDING_LOST,
    FINDING_SLOWER,
    FINDING_SKIPPED, /* or its status is unknown to this version */
    FINDING_KNOWN,
    FINDING_ACCEPTED, /* slower, in a build that then became the baseline */
    FINDING_UNSURE,
    FINDING_FASTER,
    FINDING_PASSED,
    FINDING_UNAVAILABLE,
    FINDING_UNSUPPORTED,
    FINDING_COUNT
} finding;

extern const char *const finding_names[FINDING_COUNT];

finding row_finding(const result_row *row);
bool row_is_timed(const result_row *row);
/* It is listed among the known failures, but passed. */
bool row_is_fixed(const result_row *row);

/* It is from a shard that has not been merged. */
bool row_is_of_lone_shard(const result_row *row);
verdict_kind row_verdict(const result_row *row);

/* Three facts bear on the exit code and have no column, so `detail` states them in these words.
 * Stored files hold them: they must not change. */
#define SAYS_BASELINE_STATUS "the baseline's status is "
#define SAYS_NO_BASELINE "the baseline has none of the run's backends"
#define SAYS_ONLY_THE_PEER "only the --relative-to backend ran this case"

bool row_says(const result_row *row, const char *words);
/* STATUS_PASS unless `detail` says otherwise. */
row_status row_baseline_status(const result_row *row);
/* It passed, and its baseline should have run beside it but could not. */
bool row_lacks_its_baseline(const result_row *row);

/* Why it did not pass: the cause alone, or in a row from a file the whole of `detail`. */
const char *row_cause(const result_row *row);
/* The same for rows whose status and cause differ only in the numbers. The caller's to free. */
char *row_cause_pattern(const result_row *row);
/* Whether the case was refused for a kind that the backend does not list in `takes`. */
bool cause_is_undeclared_kind(const char *cause);
/* "f16", "f16>f32", "f32 backward_data". */
short_text row_type_name(const result_row *row);
/* "resnet50/conv1". The caller's to free. */
char *row_case_name(const result_row *row);
/* "+5.2%", for a ratio of times. */
short_text change_text(double ratio);
/* "+5.2% (+4.1% to +6.0%)" in time, or "". */
short_text row_change(const result_row *row);
/* The label of the row's build or of its baseline, or else the hash of that code. */
const char *row_build_name(const result_row *row);
const char *row_baseline_name(const result_row *row);
/* It is slower, and holds the command that shows it again. */
bool row_can_repeat_slowdown(const result_row *row);
/* "" for NaN. */
short_text microseconds_text(double microseconds);

#endif
