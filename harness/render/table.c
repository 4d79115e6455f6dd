#include "render/table.h"

#include "model/print.h"
#include "render/terminal.h"
#include "results/times.h"

#include <math.h>
#include <stdlib.h>

enum { STATUS_WIDTH = 7, NUMBER_WIDTH = -9, SPREAD_WIDTH = -5 };

char *table_case_name(const table *self, const char *suite, const char *name)
{
    return self->several_suites ? alloc_format("%s/%s", suite, name) : alloc_string(name);
}

table table_create(const case_list *cases)
{
    table made = {.case_width = 4, .type_width = 4, .backend_width = 7};
    for (size_t i = 1; i < cases->count; i++)
        made.several_suites |= strcmp(cases->items[i].suite, cases->items[0].suite) != 0;
    for (const conv_case *item = cases->items; item < cases->items + cases->count; item++) {
        char *name = table_case_name(&made, item->suite, item->name);
        terminal_widen(&made.case_width, name);
        terminal_widen(&made.type_width, problem_type_name(&item->problem).text);
        free(name);
    }
    return made;
}

static void print_header(const table *self)
{
    terminal_cell("case", self->case_width, BOLD);
    terminal_cell("type", self->type_width, BOLD);
    terminal_cell("backend", self->backend_width, BOLD);
    terminal_cell("status", STATUS_WIDTH, BOLD);
    terminal_cell("err/bound", NUMBER_WIDTH, BOLD);
    if (self->timed) {
        terminal_cell("median", NUMBER_WIDTH, BOLD);
        terminal_cell("+/-", SPREAD_WIDTH, BOLD);
        terminal_cell("GFLOP/s", NUMBER_WIDTH, BOLD);
    }
    if (self->relative)
        terminal_cell("speedup", NUMBER_WIDTH, BOLD);
    if (self->gated) {
        terminal_cell("change", NUMBER_WIDTH, BOLD);
        terminal_cell("verdict", STATUS_WIDTH, BOLD);
    }
    terminal_end_line();
}

static void print_times(const table *self, const result_row *row)
{
    double median = row_number(row, COLUMN_MEDIAN_US), gflops = row_number(row, COLUMN_GFLOPS);
    double spread = estimate_spread(row_estimate(row));
    double speedup = row_number(row, COLUMN_SPEEDUP),
           ratio = row_number(row, COLUMN_BASELINE_RATIO);
    terminal_cell(microseconds_text(median).text, NUMBER_WIDTH, PLAIN);
    terminal_cell(text_short("%.0f%%", ceil(100 * spread)).text, SPREAD_WIDTH, PLAIN);
    terminal_cell(text_short("%.*f", gflops < 10 ? 2 : 1, gflops).text, NUMBER_WIDTH, PLAIN);
    if (self->relative)
        terminal_cell(speedup > 0 ? text_short("%.2fx", speedup).text : "", NUMBER_WIDTH, PLAIN);
    if (self->gated)
        terminal_cell(ratio > 0 ? change_text(ratio).text : "", NUMBER_WIDTH, PLAIN);
}

void table_print_row(table *self, const result_row *row)
{
    static const text_style of_verdict[VERDICT_COUNT] = {[VERDICT_SLOWER] = RED,
                                                         [VERDICT_LOST] = RED,
                                                         [VERDICT_UNSURE] = YELLOW,
                                                         [VERDICT_FASTER] = GREEN};
    if (!self->header_printed)
        print_header(self);
    self->header_printed = true;
    bool passed = row->status == STATUS_PASS, timed = row_is_timed(row);
    char *name = table_case_name(self, row_text(row, COLUMN_SUITE), row_text(row, COLUMN_CASE));
    terminal_cell(name, self->case_width, PLAIN);
    free(name);
    terminal_cell(row_type_name(row).text, self->type_width, PLAIN);
    terminal_cell(row_text(row, COLUMN_BACKEND), self->backend_width, PLAIN);
    terminal_cell(row_text(row, COLUMN_STATUS), STATUS_WIDTH,
                  passed                               ? GREEN
                  : row_finding(row) == FINDING_FAILED ? RED
                                                       : YELLOW);
    if (passed)
        terminal_cell(text_short("%.2f", row_number(row, COLUMN_ERROR_RATIO)).text, NUMBER_WIDTH,
                      PLAIN);
    else
        terminal_cell(row_cause(row), 0, PLAIN);
    if (timed)
        print_times(self, row);
    if (row_verdict(row) || (self->gated && timed))
        terminal_cell(row_text(row, COLUMN_VERDICT), timed ? STATUS_WIDTH : 0,
                      of_verdict[row_verdict(row)]);
    if (row_is(row, COLUMN_TUNING, TUNING_WINNER) || row_is(row, COLUMN_TUNING, TUNING_DROPPED))
        terminal_cell(row_text(row, COLUMN_TUNING), 0,
                      row_is(row, COLUMN_TUNING, TUNING_WINNER) ? GREEN : PLAIN);
    if (row_finding(row) == FINDING_KNOWN)
        terminal_cell("known", 0, YELLOW);
    if (row_number(row, COLUMN_THROTTLED) > 0)
        terminal_cell("throttled", 0, YELLOW);
    if (passed && *row_text(row, COLUMN_MATH))
        terminal_cell(text_short("math: %s", row_text(row, COLUMN_MATH)).text, 0, YELLOW);
    terminal_end_line();
}
