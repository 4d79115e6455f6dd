#include "session/report.h"

#include "session/outputs.h"

exit_code report_open(report *self, const invocation *given, table layout, const results *resumed)
{
    *self = (report){given, results_create("this run")};
    self->all->columns = columns_of_a_run();
    self->view = (run_view){&self->all->tally, layout, given->verbose, given->command == FUZZ};
    csv_style style = (csv_style)given->csv_style;
    error err;
    bool ok = summaries_can_be_written(given, &err) &&
              (!given->csv ||
               (resumed ? csv_continue(&self->csv, given->csv, resumed, style, &err)
                        : csv_open(&self->csv, given->csv, &self->all->columns, style, &err)));
    return ok ? EXIT_PASSED : error_print(&err, EXIT_NOT_DONE);
}

bool report_case(report *self, result_row *rows, size_t count, bool resumed)
{
    const invocation *given = self->given;
    bool needs_rows =
        given->command == RUN || given->json || given->rows || summaries_are_wanted(given);
    bool written = true;
    for (size_t i = 0; i < count; i++) {
        written &= resumed || csv_write(&self->csv, &rows[i]);
        if (needs_rows)
            results_add(self->all, rows[i]);
        else
            tally_add(&self->all->tally, &rows[i]);
    }
    run_view_add(&self->view, rows, resumed);
    for (size_t i = 0; !needs_rows && i < count; i++)
        row_free(&rows[i]);
    return written && (given->csv || !ferror(stdout));
}

static exit_code write_json(const report *self, const result_row *run, const char *processor)
{
    short_text threads;
    const char *context[] = {"convrig_version",
                             CONVRIG_VERSION,
                             "run_id",
                             row_text(run, COLUMN_RUN_ID),
                             "label",
                             row_text(run, COLUMN_LABEL),
                             "processor",
                             processor,
                             "kernel_threads",
                             row_spell(run, COLUMN_THREADS, &threads),
                             NULL};
    error err;
    return json_write(self->all, context, self->given->command == RUN, self->given->json, &err)
               ? EXIT_PASSED
               : error_print(&err, EXIT_NOT_DONE);
}

exit_code report_close(report *self, bool complete, const result_row *run, const char *processor,
                       string_list *notes)
{
    self->all->tally.not_done |= !complete;
    run_view_print_summary(&self->view, self->all, complete, notes);
    string_list_extend(&self->all->notes, notes);
    if (self->given->notes)
        string_list_extend(self->given->notes, notes);
    exit_code code = tally_exit_code(&self->all->tally);
    error err;
    if (!csv_close(&self->csv, complete, &err))
        code = exit_code_join(code, error_print(&err, EXIT_NOT_DONE));
    if (self->given->rows && !json_rows_write(self->all, self->given->rows, &err))
        code = exit_code_join(code, error_print(&err, EXIT_NOT_DONE));
    if (complete && self->given->json)
        code = exit_code_join(code, write_json(self, run, processor));
    return complete ? exit_code_join(code, summaries_write(self->given, self->all, NULL)) : code;
}

void report_free(report *self)
{
    run_view_free(&self->view);
    results_free(self->all);
}
