#include "stored/findings.h"

#include "base/hash_map.h"
#include "stored/undone.h"

#include <math.h>
#include <string.h>

const char *const finding_names[] = {"failed", "lost",   "slower", "skipped",     "known",
                                     "unsure", "faster", "passed", "unavailable", "unsupported"};

static const char weaker_evidence[] =
    "stored times are the weaker evidence: a machine's speed drifts between runs, so "
    "confirm a change with run --baseline";

finding result_finding(const result_row *row)
{
    if (status_is_failure(row->status))
        return *result_text(row, FIELD_KNOWN) ? FINDING_KNOWN : FINDING_FAILED;
    static const finding verdicts[] = {FINDING_LOST, FINDING_SLOWER, FINDING_UNSURE,
                                       FINDING_FASTER};
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        if (result_is(row, FIELD_VERDICT, finding_names[verdicts[i]]) &&
            (row->status == STATUS_PASS || verdicts[i] == FINDING_LOST))
            return verdicts[i];
    return row->status == STATUS_PASS          ? FINDING_PASSED
           : row->status == STATUS_UNSUPPORTED ? FINDING_UNSUPPORTED
           : row->status == STATUS_UNAVAILABLE ? FINDING_UNAVAILABLE
                                               : FINDING_SKIPPED;
}

bool result_is_timed(const result_row *row)
{
    double median = result_number(row, FIELD_MEDIAN_US);
    return row->status == STATUS_PASS && median > 0 && isfinite(median);
}

bool result_is_fixed(const result_row *row)
{
    return row->status == STATUS_PASS && *result_text(row, FIELD_KNOWN);
}

finding_counts findings_count(const results *all)
{
    string_list causes = {0};
    finding_counts counts = {.undone = results_are_undone(all, &causes)};
    string_list_free(&causes);
    for (const result_row *row = all->rows; row < all->rows + all->count; row++) {
        counts.rows[result_finding(row)]++;
        counts.passed += row->status == STATUS_PASS;
        counts.stored_times |= result_number(row, FIELD_BASELINE_ROUNDS) == 0;
    }
    return counts;
}

char *findings_headline(const finding_counts *counts)
{
    char line[512] = "";
    for (finding each = 0; each < FINDING_COUNT; each++) {
        size_t count = each == FINDING_PASSED ? counts->passed : counts->rows[each];
        if (count)
            text_append(line, sizeof line, "%s%zu %s%s%s", *line ? ", " : "", count,
                        finding_names[each], each == FINDING_KNOWN ? " failure" : "",
                        each == FINDING_KNOWN ? text_plural((int64_t)count) : "");
    }
    bool ran = counts->passed || counts->rows[FINDING_FAILED] || counts->rows[FINDING_KNOWN];
    const char *warning = !ran ? "Nothing ran" : counts->undone ? "Not done" : "";
    return alloc_format("%s%s%s", warning, *warning && *line ? ": " : "", line);
}

exit_code findings_exit_code(const finding_counts *counts)
{
    const size_t *rows = counts->rows;
    if (rows[FINDING_FAILED])
        return EXIT_KERNEL_FAILED;
    if (rows[FINDING_LOST] || rows[FINDING_SLOWER])
        return EXIT_SLOWER;
    bool ran = counts->passed || rows[FINDING_KNOWN];
    return ran && !rows[FINDING_SKIPPED] && !counts->undone ? EXIT_PASSED : EXIT_NOT_DONE;
}

string_list findings_warnings(const results *all)
{
    string_list sentences = {0};
    if (findings_count(all).stored_times)
        string_list_add(&sentences, weaker_evidence);
    results_are_undone(all, &sentences);
    for (size_t i = 0; i < all->notes.count; i++)
        string_list_add(&sentences, all->notes.items[i]);
    return sentences;
}

short_text result_type_name(const result_row *row)
{
    const char *type = result_text(row, FIELD_DTYPE),
               *output = result_text(row, FIELD_OUTPUT_DTYPE);
    const char *direction = result_text(row, FIELD_DIRECTION);
    bool widened = *output && strcmp(type, output) != 0;
    bool forward = !*direction || strcmp(direction, "forward") == 0;
    return text_short("%s%s%s%s%s", type, widened ? ">" : "", widened ? output : "",
                      forward ? "" : " ", forward ? "" : direction);
}

char *result_case_name(const result_row *row)
{
    const char *suite = result_text(row, FIELD_SUITE);
    return alloc_format("%s%s%s", suite, *suite ? "/" : "", result_text(row, FIELD_CASE));
}

short_text result_change(const result_row *row)
{
    double ratio = result_number(row, FIELD_BASELINE_RATIO);
    double low = result_number(row, FIELD_BASELINE_LOW);
    double high = result_number(row, FIELD_BASELINE_HIGH);
    short_text change = {""};
    if (isfinite(ratio))
        change = text_short("%+.1f%%", 100 * (ratio - 1));
    if (isfinite(ratio + low + high))
        text_append(change.text, sizeof change.text, " (%+.1f%% to %+.1f%%)", 100 * (low - 1),
                    100 * (high - 1));
    return change;
}

short_text microseconds_text(double microseconds)
{
    return isnan(microseconds) ? (short_text){""} : text_duration(1e-6 * microseconds);
}

uint64_t result_case_key(const result_row *row)
{
    return hash_text(hash_text(row->problem_key, result_text(row, FIELD_SUITE)),
                     result_text(row, FIELD_CASE));
}
