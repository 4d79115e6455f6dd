/* --resume: the cases that an interrupted run finished, read back from its CSV.
 *
 * That is the newest of the file and its .partial files that is of the same run. A case runs again
 * if one of its rows is missing, cut off or skipped. The kept rows count in the summary and the
 * exit code, the known failures are applied to them afresh, and new rows get their run_id. */
#ifndef SESSION_RESUME_H
#define SESSION_RESUME_H

#include "results/results.h"
#include "runner/backend.h"
#include "session/known.h"

typedef struct {
    /* The rows of the finished cases, in the order of this run, and named for their file. NULL if
     * there is nothing to go on from. */
    results *finished;
    bool *is_finished; /* for each case */
} resumption;

/* Looks at `path` and its .partial files, and takes the newest that is of this run. It is an error
 * if all are of another job, or another build of a backend. `run` gets the earlier id and start. */
bool resumption_find(resumption *self, const char *path, result_row *run, const case_list *cases,
                     const backend_list *backends, const known_list *known, error *err);
void resumption_free(resumption *self);

#endif
