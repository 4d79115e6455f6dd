/* Fills a row from what each stage has found. */
#ifndef SESSION_ROWS_H
#define SESSION_ROWS_H

#include "results/findings.h"
#include "runner/backend.h"
#include "timing/peaks.h"
#include "timing/rounds.h"

/* The cells that all rows of a run share. */
result_row row_of_run(const machine *host, const char *label, uint64_t seed);

/* It lists the files that no earlier row has. */
void row_set_backend(result_row *row, backend *from);
void row_set_outcome(result_row *row, const outcome *result);
/* `roofs` are 0 where they were not measured. It takes the samples over. */
void row_set_times(result_row *row, const conv_problem *problem, const measurement *measured,
                   peaks roofs);
/* `baseline` is NULL where the baseline has no such backend. Call it after row_set_outcome. */
void row_set_baseline(result_row *row, const baseline_result *versus, const outcome *baseline);

/* In place of that, for a timed row whose baseline is the same code. */
void row_set_identical(result_row *row);

/* To the rows of one case, one for each backend, it adds the causes of exit code 4 that no column
 * shows: that only the peer ran, or that no backend has a baseline. */
void rows_add_run_facts(result_row *rows, const backend_list *backends, bool gated);

/* "" for a backend that is NULL, or whose code is not known. */
short_text backend_code_name(const backend *side);

#endif
