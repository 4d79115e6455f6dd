/* A run on the terminal: its table as the rows come, and then its summary. */
#ifndef RENDER_RUN_VIEW_H
#define RENDER_RUN_VIEW_H

#include "render/failures.h"
#include "render/refusals.h"
#include "render/table.h"
#include "render/totals.h"
#include "render/verdicts.h"
#include "results/results.h"

typedef struct {
    refusal_list refusals;
    failure_list failures;
    verdict_record verdicts;
    string_list fixed; /* cases that are listed as known failures, but pass */
} backend_view;

/* The caller sets the first four. */
typedef struct {
    const tally *counts;
    table table;
    bool verbose;       /* print every row and every failure */
    bool failures_only; /* leave the other rows out of the table */

    backend_view *backends; /* in the tally's order; NULL until there are rows */
    totals totals;
    bool brief; /* it shows only the first few rows that need attention */
    int64_t rows_shown, rows_not_shown;
} run_view;

/* Makes the view brief if so many rows would bury the news on a terminal. A pipe gets them all. */
void run_view_expect(run_view *self, size_t rows, bool swept);

/* One row for each backend, already in the tally. Resumed ones count, but are not printed. */
void run_view_add(run_view *self, const result_row *rows, bool resumed);

/* `all` holds the rows of a timed run. It adds to `notes`, and prints them. */
void run_view_print_summary(run_view *self, const results *all, bool complete, string_list *notes);
void run_view_free(run_view *self);

#endif
