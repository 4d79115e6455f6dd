#include "render/totals.h"

#include "render/terminal.h"

#include <math.h>
#include <stdlib.h>

static size_t section_of(totals *self, const result_row *row)
{
    char *name = alloc_format("%s, %s", row_text(row, COLUMN_SUITE), row_type_name(row).text);
    size_t index = 0;
    while (index < self->sections.count && strcmp(self->sections.items[index], name) != 0)
        index++;
    if (index == self->sections.count)
        string_list_add(&self->sections, name);
    free(name);
    return index;
}

void totals_add(totals *self, const result_row *rows, size_t backend_count)
{
    conv_problem problem;
    if (!row_problem(rows, &problem))
        return;
    timed_case added = {section_of(self, rows), fmax(row_number(rows, COLUMN_COUNT), 1),
                        (double)problem_flops(&problem),
                        alloc_zeroed(backend_count, sizeof(case_time))};
    for (size_t i = 0; i < backend_count; i++)
        if (row_is_timed(&rows[i]))
            added.times[i] = (case_time){1e-6 * row_number(&rows[i], COLUMN_MEDIAN_US),
                                         fmax(row_number(&rows[i], COLUMN_SPEEDUP), 0)};
    self->cases = alloc_grow(self->cases, self->case_count, sizeof *self->cases);
    self->cases[self->case_count++] = added;
}

static bool is_in_scope(const totals *self, size_t section, total_scope scope, size_t which)
{
    bool any = false, all = true;
    for (const timed_case *each = self->cases; each < self->cases + self->case_count; each++)
        if (each->section == section) {
            any = any || each->times[which].median;
            all = all && each->times[which].median;
        }
    return scope == TIMED_ALL ? all : any;
}

backend_total totals_for(const totals *self, size_t section, total_scope scope, size_t which,
                         size_t backend_count)
{
    const timed_case *end = self->cases + self->case_count;
    bool *present = alloc_zeroed(backend_count, sizeof *present);
    for (size_t i = 0; i < backend_count; i++)
        present[i] = is_in_scope(self, section, scope, i);

    backend_total total = {.present = present[which]};
    double log_speedups = 0;
    for (const timed_case *each = self->cases; each < end; each++) {
        bool common = each->section == section;
        total.cases_in_all += common;
        for (size_t i = 0; i < backend_count; i++)
            common = common && (each->times[i].median || !present[i]);
        if (!common)
            continue;
        total.cases++;
        total.seconds += each->count * each->times[which].median;
        total.flops += each->count * each->flops;
        log_speedups += log(each->times[which].speedup);
    }
    total.speedup = total.cases ? exp(log_speedups / (double)total.cases) : 0;
    free(present);
    return total;
}

static void print_title(const char *section, total_scope scope, const backend_total *total)
{
    if (scope == TIMED_ALL)
        terminal_line(BOLD, "And over all %zu, for the backends that ran them all:", total->cases);
    else
        terminal_line(BOLD,
                      "Total for %s, weighted by count, over the %zu of %zu case%s that all "
                      "backends ran:",
                      section, total->cases, total->cases_in_all,
                      text_plural((int64_t)total->cases_in_all));
}

static void print_section(const totals *self, size_t section, total_scope scope,
                          const tally *counts, int backend_width)
{
    bool titled = false;
    for (size_t i = 0; i < counts->labels.count; i++) {
        backend_total total = totals_for(self, section, scope, i, counts->labels.count);
        if (!total.present)
            continue;
        if (!titled)
            print_title(self->sections.items[section], scope, &total);
        titled = true;
        if (!total.cases)
            continue;
        terminal_cell("", 0, PLAIN);
        terminal_cell(counts->backends[i].label, backend_width, PLAIN);
        terminal_cell(text_duration(total.seconds).text, -9, PLAIN);
        terminal_cell(text_short("%.1f GFLOP/s", 1e-9 * total.flops / total.seconds).text, -17,
                      PLAIN);
        if (total.speedup)
            terminal_cell(text_short("%.2fx (geometric mean)", total.speedup).text, 0, PLAIN);
        terminal_end_line();
    }
}

void totals_print(const totals *self, const tally *counts, int backend_width)
{
    for (size_t section = 0; section < self->sections.count; section++) {
        print_section(self, section, TIMED_ANY, counts, backend_width);
        /* One narrow backend should not hide how the others do on the whole network. */
        backend_total common = totals_for(self, section, TIMED_ANY, 0, counts->labels.count);
        if (common.cases < common.cases_in_all)
            print_section(self, section, TIMED_ALL, counts, backend_width);
    }
}

void totals_free(totals *self)
{
    for (size_t i = 0; i < self->case_count; i++)
        free(self->cases[i].times);
    free(self->cases);
    string_list_free(&self->sections);
    *self = (totals){0};
}
