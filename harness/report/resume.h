/* --resume: the cases that an interrupted run finished, read back from its CSV. */
#ifndef REPORT_RESUME_H
#define REPORT_RESUME_H

#include "report/csv_file.h"
#include "report/known.h"
#include "stored/results.h"

typedef struct {
    results *earlier; /* NULL if there is nothing to go on from */
    /* For each case, a row for each backend; or NULLs, if the case is not finished. */
    const result_row **rows;
    csv_start start;
} resumption;

/* Looks at `path` and its .partial files, and takes the newest. One from another job, or from
 * another build of a backend, is an error. Gives `run` the earlier attempt's id and start. */
bool resumption_find(resumption *self, const char *path, csv_style style, run_info *run,
                     const case_list *cases, const backend_list *backends, const known_list *known,
                     error *err);

/* As much of it as the summary needs. It owns nothing. */
outcome resumption_outcome(const result_row *stored);

void resumption_free(resumption *self);

#endif
