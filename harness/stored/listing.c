#include "stored/listing.h"

#include "base/numbers.h"
#include "report/terminal.h"
#include "stored/findings.h"

#include <stdlib.h>

enum { LIKE_ROWS_SHOWN = 20, WIDEST_COLUMN = 48, VERDICT_WIDTH = 7, TIME_WIDTH = -9 };

typedef struct {
    int name, type, backend;
} widths;

static bool is_listed(const result_row *row, bool verbose)
{
    finding found = result_finding(row);
    return found < FINDING_PASSED || result_is(row, FIELD_VERDICT, "new") ||
           (verbose && found == FINDING_PASSED);
}

static void widen(int *width, const char *text)
{
    *width = (int)max64(*width, min64(text_width(text), WIDEST_COLUMN));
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
    finding found = result_finding(row);
    char *name = result_case_name(row);
    print_names(width, name, result_type_name(row).text, result_text(row, FIELD_BACKEND), PLAIN);
    free(name);
    const char *verdict = result_text(row, FIELD_VERDICT);
    terminal_cell(found == FINDING_KNOWN                ? "known"
                  : *verdict && found != FINDING_FAILED ? verdict
                                                        : result_text(row, FIELD_STATUS),
                  VERDICT_WIDTH,
                  found <= FINDING_SLOWER   ? RED
                  : found <= FINDING_UNSURE ? YELLOW
                                            : GREEN);
    terminal_cell(microseconds_text(result_number(row, FIELD_BASELINE_US)).text, TIME_WIDTH, PLAIN);
    terminal_cell(microseconds_text(result_number(row, FIELD_MEDIAN_US)).text, TIME_WIDTH, PLAIN);
    terminal_cell(row->status == STATUS_PASS ? result_change(row).text
                                             : result_text(row, FIELD_DETAIL),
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
        char *name = result_case_name(row);
        widen(&width.name, "case");
        widen(&width.name, name);
        widen(&width.type, result_type_name(row).text);
        widen(&width.backend, result_text(row, FIELD_BACKEND));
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
            if (result_finding(row) == each && is_listed(row, verbose) &&
                (++count <= LIKE_ROWS_SHOWN || verbose))
                print_row(&width, row);
        if (count > LIKE_ROWS_SHOWN && !verbose)
            terminal_line(PLAIN, "... and %zu more like these", count - LIKE_ROWS_SHOWN);
    }
    terminal_end_line();
}

void listing_print(const results *all, bool verbose, exit_code code)
{
    print_table(all, verbose);
    string_list warnings = findings_warnings(all);
    for (size_t i = 0; i < warnings.count; i++)
        terminal_line(YELLOW, "Note: %s", warnings.items[i]);
    string_list_free(&warnings);
    finding_counts counts = findings_count(all);
    char *headline = findings_headline(&counts);
    terminal_line(code ? RED : GREEN, "Summary: %s", headline);
    free(headline);
}
