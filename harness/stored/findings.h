/* What a row means to a reader, and the words for it that all summaries share. */
#ifndef STORED_FINDINGS_H
#define STORED_FINDINGS_H

#include "stored/results.h"

/* The worst first. */
typedef enum {
    FINDING_FAILED,
    FINDING_LOST,
    FINDING_SLOWER,
    FINDING_SKIPPED, /* or its status is unknown to this version */
    FINDING_KNOWN,
    FINDING_UNSURE,
    FINDING_FASTER,
    FINDING_PASSED,
    FINDING_UNAVAILABLE,
    FINDING_UNSUPPORTED,
    FINDING_COUNT
} finding;

extern const char *const finding_names[FINDING_COUNT];

finding result_finding(const result_row *row);
bool result_is_timed(const result_row *row);
/* It is listed among the known failures, but passed. */
bool result_is_fixed(const result_row *row);

typedef struct {
    size_t rows[FINDING_COUNT];
    size_t passed;     /* whatever their verdict */
    bool stored_times; /* some ratios are from `compare` */
    bool undone;
} finding_counts;

finding_counts findings_count(const results *all);
/* "2 failed, 1 slower, 40 passed", where the slower row is among those that passed. The caller's to
 * free. */
char *findings_headline(const finding_counts *counts);

exit_code findings_exit_code(const finding_counts *counts);

/* What every summary must say: that stored times are weak evidence, what keeps a backend from
 * its job, and the notes. */
string_list findings_warnings(const results *all);

/* "f16", "f16>f32", "f32 backward_data". */
short_text result_type_name(const result_row *row);
/* "resnet50/conv1". The caller's to free. */
char *result_case_name(const result_row *row);
/* "+5.2% (+4.1% to +6.0%)" in time, or "". */
short_text result_change(const result_row *row);
/* "" for NaN. */
short_text microseconds_text(double microseconds);
/* Equal for rows of one suite, name and problem. */
uint64_t result_case_key(const result_row *row);

#endif
