/* The files of a run. The CSV grows row by row; the others are written at the end. */
#ifndef REPORT_OUTPUTS_H
#define REPORT_OUTPUTS_H

#include "base/text_buffer.h"
#include "report/csv_file.h"
#include "report/json.h"
#include "stored/summaries.h"

/* NULL for those not wanted. */
typedef struct {
    const char *csv, *json;
    summary_paths summaries;
    csv_style style;
} output_paths;

typedef struct {
    output_paths paths;
    bool timed;
    csv_file csv;
    json_rows json;
    text_buffer rows; /* a CSV in memory, from which the summaries are drawn */
} outputs;

/* `resumed` may be NULL. */
bool outputs_open(outputs *self, const output_paths *paths, const run_info *run, bool timed,
                  const csv_start *resumed, error *err);

/* A resumed row is in the CSV already. False if the row could not be kept. */
bool outputs_add(outputs *self, const row *line, bool resumed);

/* Prints its own errors. An incomplete run leaves earlier files as they were. `verdict` is the
 * exit code of the run so far. */
exit_code outputs_close(outputs *self, bool complete, exit_code verdict, const string_list *notes);

#endif
