#include "render/verdicts.h"

#include "render/terminal.h"

#include <stdlib.h>

enum { LINES_SHOWN = 10 };

char *verdicts_describe_change(const char *case_name, const result_row *row)
{
    return alloc_format(
        "%s: %s, %s: %s in time (%s to %s), from %s (%s) to %s (%s)",
        verdict_names[row_verdict(row)], case_name, row_type_name(row).text,
        change_text(row_number(row, COLUMN_BASELINE_RATIO)).text,
        change_text(row_number(row, COLUMN_BASELINE_LOW)).text,
        change_text(row_number(row, COLUMN_BASELINE_HIGH)).text,
        microseconds_text(row_number(row, COLUMN_BASELINE_US)).text, row_baseline_name(row),
        microseconds_text(row_number(row, COLUMN_MEDIAN_US)).text, row_build_name(row));
}

void verdicts_print_command(const char *command)
{
    if (*command)
        terminal_line(PLAIN, "    reproduce: %s", command);
}

void verdicts_add(verdict_record *record, const char *case_name, const result_row *row)
{
    verdict_kind verdict = row_verdict(row);
    if (!record->baseline_label)
        record->baseline_label = alloc_string(row_text(row, COLUMN_BASELINE_LABEL));
    if (row_number(row, COLUMN_BASELINE_RATIO) > 0)
        record->log_ratios += log(row_number(row, COLUMN_BASELINE_RATIO));
    if (row_lacks_its_baseline(row) && !record->why_absent)
        record->why_absent = alloc_string(row_text(row, COLUMN_DETAIL));
    if (status_is_failure(row_baseline_status(row)) && !record->first_failure)
        record->first_failure = alloc_string(row_text(row, COLUMN_DETAIL));
    if (verdict == VERDICT_LOST)
        string_list_take(
            &record->regressions,
            alloc_format("lost: %s, %s: %s", case_name, row_type_name(row).text, row_cause(row)));
    if (verdict == VERDICT_SLOWER)
        string_list_take(&record->regressions, verdicts_describe_change(case_name, row));
    if (verdict == VERDICT_SLOWER || verdict == VERDICT_LOST)
        string_list_add(&record->commands, row_text(row, COLUMN_REPRODUCE));
    if (verdict == VERDICT_UNSURE)
        record->worst_unsure = fmax(record->worst_unsure, row_number(row, COLUMN_BASELINE_HIGH));
    if (verdict == VERDICT_UNSURE && row_number(row, COLUMN_BASELINE_LOW) > 1)
        string_list_take(&record->suspects, verdicts_describe_change(case_name, row));
}

void verdicts_append_counts(const int64_t *counts, const char *lead, char *text, size_t size)
{
    for (int verdict = VERDICT_SAME; verdict < VERDICT_COUNT; verdict++) {
        if (!counts[verdict])
            continue;
        text_append(text, size, "%s%" PRId64 " %s", lead, counts[verdict], verdict_names[verdict]);
        lead = ", ";
    }
}

static void print_some(const string_list *lines, const string_list *commands, text_style style,
                       bool all)
{
    for (size_t i = 0; i < lines->count && (all || i < LINES_SHOWN); i++) {
        terminal_line(style, "  %s", lines->items[i]);
        verdicts_print_command(commands ? commands->items[i] : "");
    }
    if (!all && lines->count > LINES_SHOWN)
        terminal_line(style, "  %zu more; --verbose shows all", lines->count - LINES_SHOWN);
}

void verdicts_print(const verdict_record *record, const backend_tally *counts, bool all,
                    string_list *notes)
{
    char line[256] = "";
    verdicts_append_counts(counts->verdicts, "", line, sizeof line);
    if (counts->ratios > 1)
        text_append(line, sizeof line, "; %s in time (geometric mean)",
                    change_text(exp(record->log_ratios / (double)counts->ratios)).text);
    const char *label = record->baseline_label ? record->baseline_label : "";
    if (*line)
        terminal_line(BOLD, "%s against its baseline%s%s: %s", counts->label, *label ? " " : "",
                      label, line);
    print_some(&record->regressions, &record->commands, RED, all);
    print_some(&record->suspects, NULL, YELLOW, all);
    if (record->worst_unsure > 1)
        terminal_line(
            YELLOW,
            "  an unsure row may hide up to %s; use a quieter machine, or a larger --budget",
            change_text(record->worst_unsure).text);
    if (record->first_failure)
        string_list_take(notes, alloc_format("%s has %" PRId64
                                             " case%s that its baseline fails; in the first, %s",
                                             counts->label, counts->baseline_failures,
                                             text_plural(counts->baseline_failures),
                                             record->first_failure));
    if (record->why_absent)
        string_list_take(
            notes, alloc_format("%s could not be compared: %s", counts->label, record->why_absent));
}

void verdicts_free(verdict_record *record)
{
    string_list_free(&record->regressions);
    string_list_free(&record->suspects);
    string_list_free(&record->commands);
    free(record->baseline_label);
    free(record->first_failure);
    free(record->why_absent);
}
