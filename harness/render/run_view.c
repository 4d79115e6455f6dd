#include "render/run_view.h"

#include "render/terminal.h"
#include "render/winner_table.h"

#include <stdlib.h>

/* Of a backend's rows with one status other than pass. The summary stands for the rest. */
enum { LIKE_ROWS_SHOWN = 5, FIXED_CASES_SHOWN = 10, COMBINATIONS_EXPLAINED = 3 };

/* Timed rows are what the reader asked for, so it takes more of them to make a run long.
 * A sweep's are summed up by its winners. */
enum { LONG_RUN = 40, LONG_TIMED_RUN = 200, ROWS_OF_A_BRIEF_VIEW = 10 };

void run_view_expect(run_view *self, size_t rows, bool swept)
{
    self->brief = !self->verbose && terminal_is_interactive() &&
                  rows > (self->table.timed && !swept ? LONG_TIMED_RUN : LONG_RUN);
}

static void record_row(backend_view *own, const char *case_name, const result_row *row)
{
    refusals_add(&own->refusals, row);
    if (row->status == STATUS_PASS || row_finding(row) == FINDING_FAILED)
        failures_add(&own->failures, case_name, row);
    if (row_is_fixed(row))
        string_list_take(&own->fixed,
                         alloc_format("%s, %s (%s)", case_name, row_type_name(row).text,
                                      row_text(row, COLUMN_KNOWN)));
    verdicts_add(&own->verdicts, case_name, row);
}

static void show_row(run_view *self, const backend_tally *counts, const result_row *row)
{
    bool failed = status_is_failure(row->status), refused = status_is_refusal(row->status);
    int64_t like_rows =
        row_finding(row) == FINDING_KNOWN ? counts->known_failures : counts->statuses[row->status];
    if (!self->verbose && self->failures_only && (refused || row->status == STATUS_PASS))
        return;
    bool shown = self->verbose || (!failed && !refused) || like_rows <= LIKE_ROWS_SHOWN;
    /* The summary does not say why a row was skipped, so the first always shows. */
    if (self->brief && !(row->status == STATUS_SKIPPED && like_rows == 1))
        shown &= row_finding(row) <= FINDING_SLOWER && self->rows_shown < ROWS_OF_A_BRIEF_VIEW;
    if (shown)
        table_print_row(&self->table, row);
    ++*(shown ? &self->rows_shown : &self->rows_not_shown);
}

void run_view_add(run_view *self, const result_row *rows, bool resumed)
{
    size_t count = self->counts->labels.count;
    if (!count)
        return;
    if (!self->backends)
        self->backends = alloc_zeroed(count, sizeof *self->backends);
    char *name =
        table_case_name(&self->table, row_text(rows, COLUMN_SUITE), row_text(rows, COLUMN_CASE));
    for (size_t i = 0; i < count; i++) {
        record_row(&self->backends[i], name, &rows[i]);
        if (!resumed)
            show_row(self, &self->counts->backends[i], &rows[i]);
    }
    free(name);
    if (self->table.timed)
        totals_add(&self->totals, rows, count);
}

static void print_fixed(const backend_view *own, const backend_tally *counts)
{
    size_t fixed = own->fixed.count;
    if (fixed)
        terminal_line(YELLOW, "%s passes %zu case%s that --known-failures lists:", counts->label,
                      fixed, text_plural((int64_t)fixed));
    terminal_lines(YELLOW, "  ", &own->fixed, FIXED_CASES_SHOWN);
    if (fixed > FIXED_CASES_SHOWN)
        terminal_line(YELLOW, "  and %zu more", fixed - FIXED_CASES_SHOWN);
}

static void print_last_line(const tally *counts)
{
    static const char *const words[STATUS_COUNT] = {
        "passed",      "failed",      "crashed", "timed out", "returned an error",
        "unsupported", "unavailable", "skipped"};
    int64_t statuses[STATUS_COUNT] = {0}, verdicts[VERDICT_COUNT] = {0};
    for (size_t i = 0; i < counts->labels.count; i++) {
        for (int status = 0; status < STATUS_COUNT; status++)
            statuses[status] += counts->backends[i].statuses[status];
        for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
            verdicts[verdict] += counts->backends[i].verdicts[verdict];
    }
    char line[512] = "";
    for (int status = 0; status < STATUS_COUNT; status++)
        if (statuses[status] || status <= STATUS_FAIL)
            text_append(line, sizeof line, "%s%" PRId64 " %s", status ? ", " : "", statuses[status],
                        words[status]);
    size_t known = counts->findings[FINDING_KNOWN];
    if (known)
        text_append(line, sizeof line, ", %zu known failure%s", known, text_plural((int64_t)known));
    verdicts_append_counts(verdicts, "; of these, ", line, sizeof line);
    terminal_line(tally_exit_code(counts) ? RED : GREEN, "%s: %s",
                  tally_ran_nothing(counts) ? "Nothing ran" : "Summary", line);
}

/* A sweep's combinations mostly fail and refuse alike, so the first few stand for the rest. */
static bool is_explained(const run_view *self, const backend_tally *counts, size_t *explained)
{
    return self->verbose || !counts->swept || ++*explained <= COMBINATIONS_EXPLAINED;
}

static void print_failures(run_view *self)
{
    size_t explained = 0;
    for (size_t i = 0; i < self->counts->labels.count; i++) {
        const backend_tally *counts = &self->counts->backends[i];
        failure_list *failures = &self->backends[i].failures;
        if (failures->count && is_explained(self, counts, &explained))
            failures_print(failures, counts->label, self->verbose);
    }
    if (explained > COMBINATIONS_EXPLAINED)
        terminal_line(RED, "%zu combinations failed in all; --verbose explains each", explained);
}

static void print_refusals(const run_view *self)
{
    size_t explained = 0;
    for (size_t i = 0; i < self->counts->labels.count; i++) {
        const backend_tally *counts = &self->counts->backends[i];
        bool refused = counts->statuses[STATUS_UNSUPPORTED] || counts->statuses[STATUS_UNAVAILABLE];
        if (refused && is_explained(self, counts, &explained))
            refusals_print(&self->backends[i].refusals, counts, self->verbose);
        print_fixed(&self->backends[i], counts);
    }
    if (explained > COMBINATIONS_EXPLAINED)
        terminal_line(YELLOW, "%zu combinations left out cases; --verbose says why each did",
                      explained);
}

/* Beside a sweep, the peer's total is among the winners'. */
static void print_speeds(const run_view *self, const results *all)
{
    bool any_swept = false, any_other = false;
    for (size_t i = 0; i < self->counts->labels.count; i++) {
        const backend_tally *counts = &self->counts->backends[i];
        any_swept |= counts->swept;
        any_other |= !counts->swept && !counts->is_peer;
    }
    winners_print(all, self->brief ? LONG_TIMED_RUN : SIZE_MAX);
    if (any_other || !any_swept)
        totals_print(&self->totals, self->counts, self->table.backend_width);
    char *warning = results_noise_warning(all);
    if (warning)
        terminal_line(YELLOW, "%s", warning);
    free(warning);
}

void run_view_print_summary(run_view *self, const results *all, bool complete, string_list *notes)
{
    const backend_tally *counts = self->counts->backends;
    size_t count = self->counts->labels.count;
    if (self->rows_not_shown && self->brief)
        terminal_line(PLAIN, "%" PRId64 " row%s not shown; --verbose shows every row",
                      self->rows_not_shown, self->rows_not_shown == 1 ? " is" : "s are");
    else if (self->rows_not_shown)
        terminal_line(PLAIN, "... and %" PRId64 " like row%s, which the CSV and --verbose show",
                      self->rows_not_shown, text_plural(self->rows_not_shown));
    if (self->table.header_printed)
        terminal_end_line();
    print_failures(self);
    print_speeds(self, all);
    for (size_t i = 0; i < count; i++)
        verdicts_print(&self->backends[i].verdicts, &counts[i], self->verbose, notes);
    terminal_lines(YELLOW, "", notes, SIZE_MAX);
    if (tally_lacks_baselines(self->counts))
        terminal_line(YELLOW, "The baseline has none of these backends, so nothing was compared.");
    if (!complete)
        terminal_line(YELLOW, "The run stopped before its end.");
    print_refusals(self);
    print_last_line(self->counts);
}

void run_view_free(run_view *self)
{
    for (size_t i = 0; self->backends && i < self->counts->labels.count; i++) {
        backend_view *own = &self->backends[i];
        failures_free(&own->failures);
        verdicts_free(&own->verdicts);
        string_list_free(&own->fixed);
        refusals_free(&own->refusals);
    }
    free(self->backends);
    totals_free(&self->totals);
}
