#include "report/table.h"

#include "base/numbers.h"
#include "report/verdicts.h"

#include <math.h>
#include <stdlib.h>

enum { WIDEST_CASE_COLUMN = 48, STATUS_WIDTH = 7, NUMBER_WIDTH = -9, SPREAD_WIDTH = -5 };

char *table_case_name(const table *self, const conv_case *item)
{
    return self->several_suites ? alloc_format("%s/%s", item->suite, item->name)
                                : alloc_string(item->name);
}

short_text table_type_name(const convrig_problem *problem)
{
    bool forward = problem->needs & CONVRIG_FORWARD;
    return text_short("%s%s%s%s", problem_dtype_name(problem),
                      problem->needs & CONVRIG_F32_OUTPUT ? ">f32" : "", forward ? "" : " ",
                      forward ? "" : problem_direction_name(problem));
}

static void widen(int *width, const char *text)
{
    *width = (int)max64(*width, min64(text_width(text), WIDEST_CASE_COLUMN));
}

table table_create(const case_list *cases, const backend_list *backends, bool timed, bool relative)
{
    table made = {
        .case_width = 4, .type_width = 4, .backend_width = 7, .timed = timed, .relative = relative};
    for (size_t i = 1; i < cases->count; i++)
        made.several_suites |= strcmp(cases->items[i].suite, cases->items[0].suite) != 0;
    for (size_t i = 0; i < cases->count; i++) {
        char *name = table_case_name(&made, &cases->items[i]);
        widen(&made.case_width, name);
        widen(&made.type_width, table_type_name(&cases->items[i].problem).text);
        free(name);
    }
    for (size_t i = 0; backends && i < backends->count; i++)
        widen(&made.backend_width, backends->items[i].label);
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

static void print_times(const table *self, const row *line)
{
    const timing *time = &line->outcome->time;
    double gflops = 1e-9 * (double)problem_flops(&line->item->problem) / time->median;
    double spread = fmax(time->high - time->median, time->median - time->low) / time->median;
    terminal_cell(text_duration(time->median).text, NUMBER_WIDTH, PLAIN);
    terminal_cell(text_short("%.0f%%", ceil(100 * spread)).text, SPREAD_WIDTH, PLAIN);
    terminal_cell(text_short("%.*f", gflops < 10 ? 2 : 1, gflops).text, NUMBER_WIDTH, PLAIN);
    if (self->relative)
        terminal_cell(time->speedup ? text_short("%.2fx", time->speedup).text : "", NUMBER_WIDTH,
                      PLAIN);
}

static void print_verdict(const baseline_result *versus)
{
    terminal_cell(versus->rounds ? verdict_change(versus->ratio).text : "", NUMBER_WIDTH, PLAIN);
    terminal_cell(verdict_names[versus->verdict], STATUS_WIDTH, verdict_style(versus->verdict));
}

void table_print_row(table *self, const row *line)
{
    if (!self->header_printed)
        print_header(self);
    self->header_printed = true;
    const outcome *result = line->outcome;
    bool passed = result->status == STATUS_PASS;
    char *name = table_case_name(self, line->item);
    terminal_cell(name, self->case_width, PLAIN);
    free(name);
    terminal_cell(table_type_name(&line->item->problem).text, self->type_width, PLAIN);
    terminal_cell(line->backend->label, self->backend_width, PLAIN);
    terminal_cell(status_names[result->status], STATUS_WIDTH,
                  passed                                                ? GREEN
                  : status_is_failure(result->status) && !result->known ? RED
                                                                        : YELLOW);
    if (passed)
        terminal_cell(text_short("%.2f", result->error_ratio).text, NUMBER_WIDTH, PLAIN);
    else
        terminal_cell(result->cause, 0, PLAIN);
    if (result->time.samples)
        print_times(self, line);
    if (self->gated && result->time.samples)
        print_verdict(&result->versus);
    else if (result->versus.verdict)
        terminal_cell(verdict_names[result->versus.verdict], 0,
                      verdict_style(result->versus.verdict));
    if (result->known && status_is_failure(result->status))
        terminal_cell("known", 0, YELLOW);
    if (result->time.throttled)
        terminal_cell("throttled", 0, YELLOW);
    if (passed && result->math)
        terminal_cell(
            text_short("math: %s", names_of_bits(math_names, result->math, ",").text).text, 0,
            YELLOW);
    terminal_end_line();
}
