#include "render/listing.h"

#include "render/terminal.h"
#include "render/verdicts.h"
#include "render/winner_table.h"

#include <stdlib.h>

enum { LIKE_ROWS_SHOWN = 20, VERDICT_WIDTH = 7, TIME_WIDTH = -9 };

typedef struct {
    int name, type, backend;
} widths;

static bool is_listed(const result_row *row, bool verbose)
{
    finding found = row_finding(row);
    return found < FINDING_PASSED || row_is(row, COLUMN_VERDICT, "new") ||
           (verbose && found == FINDING_PASSED);
}

static void print_names(const widths *width, const char *name, const char *type,
                        const char *backend, text_style style)
{
    terminal_cell(name, width->name, style);
    terminal_cell(type, width->type, style);
    terminal_cell(backend, width->backend, style);
}

static void print_row(const widths *width, const result_row *row)
{
    finding found = row_finding(row);
    char *name = row_case_name(row);
    print_names(width, name, row_type_name(row).text, row_text(row, COLUMN_BACKEND), PLAIN);
    free(name);
    const char *verdict = row_text(row, COLUMN_VERDICT);
    terminal_cell(found == FINDING_KNOWN                ? "known"
                  : *verdict && found != FINDING_FAILED ? verdict
                                                        : row_text(row, COLUMN_STATUS),
                  VERDICT_WIDTH,
                  found <= FINDING_SLOWER   ? RED
                  : found <= FINDING_UNSURE ? YELLOW
                                            : GREEN);
    terminal_cell(microseconds_text(row_number(row, COLUMN_BASELINE_US)).text, TIME_WIDTH, PLAIN);
    terminal_cell(microseconds_text(row_number(row, COLUMN_MEDIAN_US)).text, TIME_WIDTH, PLAIN);
    terminal_cell(row->status == STATUS_PASS ? row_change(row).text : row_text(row, COLUMN_DETAIL),
                  0, PLAIN);
    terminal_end_line();
}

static void print_table(const results *all, bool verbose)
{
    const result_row *end = all->rows + all->count;
    widths width = {0, 4, 7};
    for (const result_row *row = all->rows; row < end; row++) {
        if (!is_listed(row, verbose))
            continue;
        char *name = row_case_name(row);
        terminal_widen(&width.name, "case");
        terminal_widen(&width.name, name);
        terminal_widen(&width.type, row_type_name(row).text);
        terminal_widen(&width.backend, row_text(row, COLUMN_BACKEND));
        free(name);
    }
    if (!width.name)
        return;
    print_names(&width, "case", "type", "backend", BOLD);
    terminal_cell("verdict", VERDICT_WIDTH, BOLD);
    terminal_cell("old", TIME_WIDTH, BOLD);
    terminal_cell("new", TIME_WIDTH, BOLD);
    terminal_cell("change in time", 0, BOLD);
    terminal_end_line();
    for (finding each = 0; each < FINDING_COUNT; each++) {
        size_t count = 0;
        for (const result_row *row = all->rows; row < end; row++)
            if (row_finding(row) == each && is_listed(row, verbose) &&
                (++count <= LIKE_ROWS_SHOWN || verbose))
                print_row(&width, row);
        if (count > LIKE_ROWS_SHOWN && !verbose)
            terminal_line(PLAIN, "... and %zu more like these", count - LIKE_ROWS_SHOWN);
    }
    terminal_end_line();
}

static void print_slowdowns(const results *all, bool verbose)
{
    size_t count = 0;
    for (const result_row *row = all->rows; row < all->rows + all->count; row++) {
        if (!row_can_repeat_slowdown(row) || (++count > LIKE_ROWS_SHOWN && !verbose))
            continue;
        char *name = row_case_name(row), *change = verdicts_describe_change(name, row);
        terminal_line(RED, "  %s", change);
        verdicts_print_command(row_text(row, COLUMN_REPRODUCE));
        free(change);
        free(name);
    }
}

void listing_print(const results *all, bool verbose)
{
    print_table(all, verbose);
    print_slowdowns(all, verbose);
    winners_print(all, SIZE_MAX);
    string_list warnings = results_warnings(all);
    for (size_t i = 0; i < warnings.count; i++)
        terminal_line(YELLOW, "Note: %s", warnings.items[i]);
    string_list_free(&warnings);
    char *headline = tally_headline(&all->tally);
    terminal_line(tally_exit_code(&all->tally) ? RED : GREEN, "Summary: %s", headline);
    free(headline);
}
