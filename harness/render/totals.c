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
    timed_case added = {section_of(self, rows),
                        fmax(row_number(rows, COLUMN_COUNT), 1) * (double)problem_flops(&problem),
                        alloc_zeroed(backend_count, sizeof(case_time))};
    double peer_time = NAN;
    for (size_t i = 0; i < backend_count; i++)
        if (row_is_peer(&rows[i]) && row_is_timed(&rows[i]))
            peer_time = row_estimate(&rows[i]).value;
    for (size_t i = 0; i < backend_count; i++) {
        if (!row_is_timed(&rows[i]) || *row_text(&rows[i], COLUMN_TUNING))
            continue;
        time_sum_add(&added.times[i].sum, &rows[i], row_estimate(&rows[i]), peer_time);
        added.times[i].speedup = fmax(row_number(&rows[i], COLUMN_SPEEDUP), 0);
    }
    self->cases = alloc_grow(self->cases, self->case_count, sizeof *self->cases);
    self->cases[self->case_count++] = added;
}

static bool is_in_scope(const totals *self, size_t section, total_scope scope, size_t which)
{
    bool any = false, all = true;
    for (const timed_case *each = self->cases; each < self->cases + self->case_count; each++)
        if (each->section == section) {
            any = any || each->times[which].sum.cases;
            all = all && each->times[which].sum.cases;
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
            common = common && (each->times[i].sum.cases || !present[i]);
        if (!common)
            continue;
        time_sum_join(&total.sum, &each->times[which].sum);
        total.flops += each->flops;
        log_speedups += log(each->times[which].speedup);
    }
    total.mean_speedup = total.sum.cases ? exp(log_speedups / (double)total.sum.cases) : 0;
    free(present);
    return total;
}

static void print_title(const char *section, total_scope scope, const backend_total *total)
{
    if (scope == TIMED_ALL)
        terminal_line(BOLD,
                      "And over all %zu, for the backends that ran them all:", total->sum.cases);
    else
        terminal_line(BOLD,
                      "Total for %s, weighted by count, over the %zu of %zu case%s that all "
                      "backends ran:",
                      section, total->sum.cases, total->cases_in_all,
                      text_plural((int64_t)total->cases_in_all));
}

static void print_sum(const char *label, int backend_width, const backend_total *total)
{
    estimate time = total->sum.time, speedup = time_sum_speedup(&total->sum);
    bool relative = speedup.value > 0;
    terminal_cell("", 0, PLAIN);
    terminal_cell(label, backend_width, PLAIN);
    terminal_cell(microseconds_text(time.value).text, -9, PLAIN);
    terminal_cell(text_short("%.1f GFLOP/s", 1e-3 * total->flops / time.value).text, -17, PLAIN);
    if (relative)
        terminal_cell(text_short("%.2fx", speedup.value).text, -6, PLAIN);
    terminal_cell(text_short("(%s%s%s)", time_interval_text(time).text, relative ? ", " : "",
                             relative ? speedup_interval_text(speedup).text : "")
                      .text,
                  0, PLAIN);
    terminal_end_line();
}

static void print_section(const totals *self, size_t section, total_scope scope,
                          const tally *counts, int backend_width)
{
    bool titled = false;
    string_list means = {0};
    for (size_t i = 0; i < counts->labels.count; i++) {
        const char *label = counts->backends[i].label;
        backend_total total = totals_for(self, section, scope, i, counts->labels.count);
        if (!total.present)
            continue;
        if (!titled)
            print_title(self->sections.items[section], scope, &total);
        titled = true;
        if (total.sum.cases)
            print_sum(label, backend_width, &total);
        if (total.sum.cases > 1 && total.mean_speedup && !counts->backends[i].is_peer)
            string_list_take(&means,
                             alloc_format("%s %.2fx (geometric mean)", label, total.mean_speedup));
    }
    if (means.count)
        terminal_line(PLAIN, "  Speedups with each case counting alike:");
    terminal_lines(PLAIN, "    ", &means, SIZE_MAX);
    string_list_free(&means);
}

void totals_print(const totals *self, const tally *counts, int backend_width)
{
    for (size_t section = 0; section < self->sections.count; section++) {
        print_section(self, section, TIMED_ANY, counts, backend_width);
        /* One narrow backend should not hide how the others do on the whole network. */
        backend_total common = totals_for(self, section, TIMED_ANY, 0, counts->labels.count);
        if (common.sum.cases < common.cases_in_all)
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
