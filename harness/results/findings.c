#include "results/findings.h"

#include "model/print.h"

#include <ctype.h>
#include <math.h>

const char *const finding_names[] = {"failed", "lost",        "slower",     "skipped",
                                     "known",  "accepted",    "unsure",     "faster",
                                     "passed", "unavailable", "unsupported"};

finding row_finding(const result_row *row)
{
    static const finding of_status[STATUS_COUNT + 1] = {[STATUS_UNSUPPORTED] = FINDING_UNSUPPORTED,
                                                        [STATUS_UNAVAILABLE] = FINDING_UNAVAILABLE,
                                                        [STATUS_SKIPPED] = FINDING_SKIPPED,
                                                        [STATUS_COUNT] = FINDING_SKIPPED};
    static const finding of_verdict[VERDICT_COUNT] = {
        [VERDICT_NONE] = FINDING_PASSED,   [VERDICT_SAME] = FINDING_PASSED,
        [VERDICT_NEW] = FINDING_PASSED,    [VERDICT_SLOWER] = FINDING_SLOWER,
        [VERDICT_FASTER] = FINDING_FASTER, [VERDICT_UNSURE] = FINDING_UNSURE,
        [VERDICT_LOST] = FINDING_LOST};
    if (status_is_failure(row->status))
        return *row_text(row, COLUMN_KNOWN) ? FINDING_KNOWN : FINDING_FAILED;
    verdict_kind verdict = row_verdict(row);
    bool accepted = row_number(row, COLUMN_ACCEPTED) == 1;
    if (accepted && verdict == VERDICT_SLOWER)
        return FINDING_ACCEPTED;
    bool lost = verdict == VERDICT_LOST && !accepted;
    return row->status == STATUS_PASS || lost ? of_verdict[verdict] : of_status[row->status];
}

bool row_is_timed(const result_row *row)
{
    double median = row_number(row, COLUMN_MEDIAN_US);
    return row->status == STATUS_PASS && median > 0 && isfinite(median);
}

bool row_is_fixed(const result_row *row)
{
    return row->status == STATUS_PASS && *row_text(row, COLUMN_KNOWN);
}

bool row_is_of_lone_shard(const result_row *row)
{
    return row_number(row, COLUMN_SHARD) >= 0 && !*row_text(row, COLUMN_SHARD_STARTED);
}

verdict_kind row_verdict(const result_row *row)
{
    verdict_kind verdict = VERDICT_COUNT - 1;
    while (verdict && !row_is(row, COLUMN_VERDICT, verdict_names[verdict]))
        verdict--;
    return verdict;
}

bool row_says(const result_row *row, const char *words)
{
    return strstr(row_text(row, COLUMN_DETAIL), words) != NULL;
}

row_status row_baseline_status(const result_row *row)
{
    const char *said = row->status == STATUS_PASS
                           ? strstr(row_text(row, COLUMN_DETAIL), SAYS_BASELINE_STATUS)
                           : NULL;
    for (row_status status = 0; said && status < STATUS_COUNT; status++)
        if (strncmp(said + strlen(SAYS_BASELINE_STATUS), status_names[status],
                    strlen(status_names[status])) == 0)
            return status;
    return STATUS_PASS;
}

bool row_lacks_its_baseline(const result_row *row)
{
    return row_finding(row) == FINDING_UNSURE && isnan(row_number(row, COLUMN_BASELINE_RATIO));
}

const char *row_cause(const result_row *row)
{
    return row_text(row, *row_text(row, COLUMN_CAUSE) ? COLUMN_CAUSE : COLUMN_DETAIL);
}

char *row_cause_pattern(const result_row *row)
{
    char *pattern = alloc_format("%s %s %s", row_text(row, COLUMN_STATUS),
                                 row_text(row, COLUMN_FAULT), row_cause(row));
    char *end = pattern;
    for (const char *at = pattern; *at; at++)
        if (!isdigit((unsigned char)*at) && *at != '-')
            *end++ = *at;
    *end = '\0';
    return pattern;
}

bool cause_is_undeclared_kind(const char *cause)
{
    static const char start[] = "does not take ";
    return strncmp(cause, start, strlen(start)) == 0;
}

short_text row_type_name(const result_row *row)
{
    return type_name_from(row_text(row, COLUMN_DTYPE), row_text(row, COLUMN_OUTPUT_DTYPE),
                          row_text(row, COLUMN_DIRECTION));
}

char *row_case_name(const result_row *row)
{
    const char *suite = row_text(row, COLUMN_SUITE);
    return alloc_format("%s%s%s", suite, *suite ? "/" : "", row_text(row, COLUMN_CASE));
}

short_text change_text(double ratio)
{
    return text_short("%+.1f%%", 100 * (ratio - 1));
}

short_text row_change(const result_row *row)
{
    double ratio = row_number(row, COLUMN_BASELINE_RATIO);
    double low = row_number(row, COLUMN_BASELINE_LOW), high = row_number(row, COLUMN_BASELINE_HIGH);
    short_text change = isfinite(ratio) ? change_text(ratio) : (short_text){""};
    if (isfinite(ratio + low + high))
        text_append(change.text, sizeof change.text, " (%s to %s)", change_text(low).text,
                    change_text(high).text);
    return change;
}

const char *row_build_name(const result_row *row)
{
    return row_text(row, *row_text(row, COLUMN_LABEL) ? COLUMN_LABEL : COLUMN_CODE);
}

const char *row_baseline_name(const result_row *row)
{
    return row_text(row, *row_text(row, COLUMN_BASELINE_LABEL) ? COLUMN_BASELINE_LABEL
                                                               : COLUMN_BASELINE_CODE);
}

bool row_can_repeat_slowdown(const result_row *row)
{
    return row_verdict(row) == VERDICT_SLOWER && *row_text(row, COLUMN_REPRODUCE);
}

short_text microseconds_text(double microseconds)
{
    return isnan(microseconds) ? (short_text){""} : text_duration(1e-6 * microseconds);
}
