/* Takes each case's rows to the terminal and the files, and ends a run with its exit code. The CSV
 * grows row by row; the other files are written at the end. */
#ifndef SESSION_REPORT_H
#define SESSION_REPORT_H

#include "render/run_view.h"
#include "results/csv_file.h"
#include "session/invocation.h"

/* Start from {0}. */
typedef struct {
    const invocation *given;
    results *all; /* it holds the rows only if they are timed or a file needs them, and always their
                     tally */
    csv_file csv;
    run_view view;
} report;

/* `resumed` is what the CSV goes on from, or NULL. Prints its own error. */
exit_code report_open(report *self, const invocation *given, table layout, const results *resumed);

/* One row for each backend, which it takes over. Resumed ones are in the CSV already. False if the
 * run should stop, because its rows cannot be kept. */
bool report_case(report *self, result_row *rows, size_t count, bool resumed);

/* An incomplete run leaves earlier files as they were. `run` has the cells that all rows share. */
exit_code report_close(report *self, bool complete, const result_row *run, const char *processor,
                       string_list *notes);
void report_free(report *self);

#endif
