/* Takes each case's rows to the table and the files, and ends a run with its summary and exit code.
 */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "report/known.h"
#include "report/outputs.h"
#include "report/resume.h"
#include "report/summary.h"
#include "report/table.h"
#include "report/totals.h"

typedef struct {
    output_paths paths;
    const known_list *known;
    run_part part;
    const char *label;
    uint64_t seed;
    bool timed, relative, gated, resume;
    bool verbose;       /* print every row and every failure */
    bool failures_only; /* leave the other rows out of the table */
} report_settings;

typedef struct {
    report_settings settings;
    run_info run;
    const backend_list *backends;
    backend_record *records;
    table table;
    totals totals;
    outputs files;
    resumption resumed;
    int64_t rows_not_shown;
} report;

/* `cases` sizes the table, and is what --resume looks for. Prints its own error. */
exit_code report_open(report *self, const report_settings *settings, const machine *host,
                      const case_list *cases, const backend_list *backends);

/* One outcome for each backend. False if the run should stop, because its rows cannot be kept. */
bool report_case(report *self, const conv_case *item, const outcome *const *outcomes);

/* Counts the case at that index if an earlier attempt finished it, and says whether one did. */
bool report_resumed_case(report *self, size_t index, const conv_case *item);

/* `notes` are printed with the summary, after it has added its own. */
exit_code report_close(report *self, bool complete, string_list *notes, command_maker commands);

#endif
