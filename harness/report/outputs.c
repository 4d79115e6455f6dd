#include "report/outputs.h"

#include "base/files.h"

#include <stdlib.h>

bool outputs_open(outputs *self, const output_paths *paths, const run_info *run, bool timed,
                  const csv_start *resumed, error *err)
{
    *self = (outputs){.paths = *paths, .timed = timed};
    const summary_paths *summaries = &paths->summaries;
    const char *at_the_end[] = {paths->json, summaries->html, summaries->junit,
                                summaries->markdown};
    for (size_t i = 0; i < COUNT_OF(at_the_end); i++)
        if (at_the_end[i] && !file_can_be_written(at_the_end[i], err))
            return false;
    csv_shape shape = {.set = COLUMNS_ALL, .style = paths->style};
    if (paths->csv && !(resumed ? csv_continue(&self->csv, paths->csv, resumed, err)
                                : csv_open(&self->csv, paths->csv, shape, err)))
        return false;
    if (paths->json)
        json_open(&self->json, run);
    if (summaries->html || summaries->junit || summaries->markdown) {
        text_buffer_open(&self->rows);
        if (resumed)
            fputs(resumed->text, self->rows.out);
        else
            columns_print_header(self->rows.out, shape);
    }
    self->csv.shape = resumed ? resumed->shape : shape;
    return true;
}

bool outputs_add(outputs *self, const row *line, bool resumed)
{
    if (self->paths.json)
        json_add(&self->json, line, self->timed);
    if (self->rows.out && !resumed)
        columns_print_row(self->rows.out, self->csv.shape, line);
    return resumed || csv_write(&self->csv, line);
}

static exit_code write_summaries(const char *rows, bool undone, const string_list *notes,
                                 summary_paths paths)
{
    error err;
    results *all = results_read_text("this run", rows, strlen(rows), RESULTS_WHOLE, &err);
    if (!all)
        return error_print(&err, EXIT_NOT_DONE);
    for (size_t i = 0; i < notes->count; i++)
        string_list_add(&all->notes, notes->items[i]);
    all->undone = undone;
    exit_code code = summaries_write(all, NULL, paths);
    results_free(all);
    return code;
}

exit_code outputs_close(outputs *self, bool complete, exit_code verdict, const string_list *notes)
{
    error err;
    exit_code code =
        csv_close(&self->csv, complete, &err) ? EXIT_PASSED : error_print(&err, EXIT_NOT_DONE);
    char *json = self->paths.json ? json_close(&self->json) : NULL;
    if (json && complete && !file_write(self->paths.json, json, &err))
        code = error_print(&err, EXIT_NOT_DONE);
    char *rows = self->rows.out ? text_buffer_close(&self->rows) : NULL;
    if (rows && complete)
        code = exit_code_join(
            code, write_summaries(rows, verdict == EXIT_NOT_DONE, notes, self->paths.summaries));
    free(json);
    free(rows);
    return code;
}
