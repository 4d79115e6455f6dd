/* What became of one backend on one case. */
#ifndef CHECK_OUTCOME_H
#define CHECK_OUTCOME_H

#include "model/problem.h"
#include "model/status.h"

/* Numbers that do not apply are NaN. */
typedef struct {
    row_status status;
    fault_kind fault;
    char cause[768];   /* in a few words; similar failures differ only in the numbers */
    char context[256]; /* how much was wrong, and when */
    char *evidence;    /* lines that show it, or NULL */

    char algorithm[512];
    uint32_t math;
    double error_ratio, max_abs_error, reference_seconds;
    bool while_timed;  /* it passed the trials, so any failure came in the timed calls */
    bool by_checksums; /* some trial passed without every output being compared */

    conv_problem *earlier; /* the cases before it in the worker that a failure may depend on */
    size_t earlier_count;
} outcome;

outcome outcome_start(void);
void outcome_free(outcome *self);

__attribute__((format(printf, 4, 5))) void outcome_set(outcome *self, row_status status,
                                                       fault_kind fault, const char *cause, ...);

/* "logic: only the last output column (12 of 96 wrong in the exact fill)". The caller's to free. */
char *outcome_detail(const outcome *self);

#endif
