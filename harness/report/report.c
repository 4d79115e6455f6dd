#include "report/report.h"

#include "base/numbers.h"
#include "report/terminal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* Of a backend's rows with one status other than pass. The summary stands for the rest. */
enum { LIKE_ROWS_SHOWN = 5 };

static run_info describe_run(const report_settings *settings, const machine *host)
{
    run_info run = {
        .label = settings->label, .host = host, .seed = settings->seed, .part = settings->part};
    struct timespec now;
    struct tm utc;
    clock_gettime(CLOCK_REALTIME, &now);
    text_set(run.started, sizeof run.started, "%s", text_utc(now.tv_sec).text);
    strftime(run.id, sizeof run.id, "%Y%m%dT%H%M%S", gmtime_r(&now.tv_sec, &utc));
    text_append(run.id, sizeof run.id, "-%08" PRIx32,
                (uint32_t)random_at((uint64_t)now.tv_nsec, (uint64_t)getpid()));
    return run;
}

static exit_code open_files(report *self, const case_list *cases)
{
    const output_paths *paths = &self->settings.paths;
    const resumption *resumed = &self->resumed;
    error err;
    if (self->settings.resume &&
        !resumption_find(&self->resumed, paths->csv, paths->style, &self->run, cases,
                         self->backends, self->settings.known, &err))
        return error_print(&err, EXIT_BAD_INPUT);
    if (!outputs_open(&self->files, paths, &self->run, self->settings.timed,
                      resumed->earlier ? &resumed->start : NULL, &err))
        return error_print(&err, EXIT_NOT_DONE);
    if (!resumed->earlier)
        return EXIT_PASSED;
    for (size_t i = 0; i < resumed->earlier->notes.count; i++)
        terminal_line(YELLOW, "%s", resumed->earlier->notes.items[i]);
    terminal_line(PLAIN, "Resuming %s, which has %zu of the %zu rows", resumed->start.source,
                  resumed->start.rows, cases->count * self->backends->count);
    return EXIT_PASSED;
}

exit_code report_open(report *self, const report_settings *settings, const machine *host,
                      const case_list *cases, const backend_list *backends)
{
    *self = (report){.settings = *settings,
                     .run = describe_run(settings, host),
                     .backends = backends,
                     .table = table_create(cases, backends, settings->timed, settings->relative)};
    self->table.gated = settings->gated;
    exit_code code = open_files(self, cases);
    if (code)
        resumption_free(&self->resumed);
    else
        self->records = alloc_zeroed(backends->count, sizeof *self->records);
    return code;
}

static void show_row(report *self, const backend_record *record, const row *line)
{
    row_status status = line->outcome->status;
    bool failed = status_is_failure(status), refused = status_is_refusal(status);
    int64_t like_rows =
        failed && line->outcome->known ? record->known_failures : record->statuses[status];
    if (!self->settings.verbose && self->settings.failures_only &&
        (refused || status == STATUS_PASS))
        return;
    if (self->settings.verbose || (!failed && !refused) || like_rows <= LIKE_ROWS_SHOWN)
        table_print_row(&self->table, line);
    else
        self->rows_not_shown++;
}

static bool add_case(report *self, const conv_case *item, outcome *each, bool resumed)
{
    size_t count = self->backends->count;
    row *lines = alloc_zeroed(count, sizeof *lines);
    char *name = table_case_name(&self->table, item);
    bool kept = true;
    for (size_t i = 0; i < count; i++) {
        const backend *runner = &self->backends->items[i];
        backend_record *record = &self->records[i];
        each[i].known = known_reason(self->settings.known, item, runner->label, each[i].status);
        lines[i] = (row){&self->run,
                         item,
                         runner,
                         &each[i],
                         {record->files_reported[0], record->files_reported[1]}};
        kept &= outputs_add(&self->files, &lines[i], resumed);
        backend_record_add(record, name, &lines[i]);
        if (resumed)
            continue;
        show_row(self, record, &lines[i]);
        record->files_reported[0] = runner->loaded.count;
        record->files_reported[1] = runner->baseline ? runner->baseline->loaded.count : 0;
    }
    if (self->settings.timed && count)
        totals_add(&self->totals, lines, count);
    free(name);
    free(lines);
    return kept && (self->files.csv.path || !ferror(stdout));
}

bool report_case(report *self, const conv_case *item, const outcome *const *outcomes)
{
    outcome *copies = alloc_zeroed(self->backends->count, sizeof *copies); /* shallow */
    for (size_t i = 0; i < self->backends->count; i++)
        copies[i] = *outcomes[i];
    bool go_on = add_case(self, item, copies, false);
    free(copies);
    return go_on;
}

bool report_resumed_case(report *self, size_t index, const conv_case *item)
{
    size_t count = self->backends->count;
    if (!self->resumed.earlier || !count || !self->resumed.rows[index * count])
        return false;
    outcome *stored = alloc_zeroed(count, sizeof *stored);
    for (size_t i = 0; i < count; i++)
        stored[i] = resumption_outcome(self->resumed.rows[index * count + i]);
    add_case(self, item, stored, true);
    free(stored);
    return true;
}

exit_code report_close(report *self, bool complete, string_list *notes, command_maker commands)
{
    const backend_list *backends = self->backends;
    if (self->rows_not_shown)
        terminal_line(PLAIN, "... and %" PRId64 " like row%s, which the CSV and --verbose show",
                      self->rows_not_shown, text_plural(self->rows_not_shown));
    if (self->table.header_printed)
        terminal_end_line();
    for (size_t i = 0; i < backends->count; i++)
        failures_print(&self->records[i].failures, &backends->items[i], self->settings.verbose,
                       commands);
    totals_print(&self->totals, backends, self->table.backend_width);

    exit_code code = complete ? EXIT_PASSED : EXIT_NOT_DONE;
    bool paired = !self->settings.gated;
    for (size_t i = 0; i < backends->count; i++) {
        paired |= backends->items[i].baseline != NULL;
        const verdict_record *verdicts = &self->records[i].verdicts;
        code = exit_code_join(
            code, verdicts_print(verdicts, &backends->items[i], self->settings.verbose));
        verdicts_explain(verdicts, &backends->items[i], notes);
    }
    if (!paired) {
        string_list_add(notes, "The baseline has none of these backends, so nothing was compared.");
        code = exit_code_join(code, EXIT_NOT_DONE);
    }
    for (size_t i = 0; i < notes->count; i++)
        terminal_line(YELLOW, "%s", notes->items[i]);
    if (!complete)
        terminal_line(YELLOW, "The run stopped before its end.");
    code = summary_print(self->records, backends, code);
    code = exit_code_join(code, outputs_close(&self->files, complete, code, notes));

    for (size_t i = 0; i < backends->count; i++)
        backend_record_free(&self->records[i]);
    free(self->records);
    totals_free(&self->totals);
    resumption_free(&self->resumed);
    return code;
}
