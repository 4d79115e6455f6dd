/* Runs cases in fresh workers until a deadline, and remembers what they gave. */
#ifndef SESSION_TRAITS_RERUNS_H
#define SESSION_TRAITS_RERUNS_H

#include "base/hash_map.h"
#include "check/verify.h"

typedef enum {
    RERUN_PASSED,
    RERUN_FAILED,
    RERUN_REFUSED,
    RERUN_UNKNOWN /* the time ran out, or Ctrl-C came */
} rerun_result;

/* The caller sets the first three. */
typedef struct {
    verifier *verifying;
    runner *kernel;
    double deadline;

    bool one_call; /* the first call of the exact fill stands for all the trials */
    hash_map seen;
    rerun_result *results;
} reruns;

rerun_result rerun_again(reruns *self, const conv_problem *problem);
/* With every trial, whatever `one_call` says. */
rerun_result rerun_in_full(reruns *self, const conv_problem *problem);
/* Gives the earlier result if there is one, even after the deadline. */
rerun_result rerun_once(reruns *self, const conv_problem *problem);
void reruns_free(reruns *self);

#endif
