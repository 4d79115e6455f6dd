#include "session/traits/reruns.h"

#include "base/interrupt.h"
#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

static rerun_result rerun(reruns *self, const conv_problem *problem, const trial *only)
{
    double left = self->deadline - clock_seconds(), *timeout = &self->verifying->settings.timeout;
    if (left <= 0 || interrupt_requested())
        return RERUN_UNKNOWN;
    /* A changed case may hang. */
    double usual = *timeout;
    *timeout = usual ? fmin(usual, left) : left;
    candidate again = verify_afresh(self->verifying, self->kernel, problem, only, 0);
    *timeout = usual;
    row_status status = again.outcome.status;
    outcome_free(&again.outcome);
    if (status == STATUS_TIMEOUT || status == STATUS_SKIPPED || interrupt_requested())
        return RERUN_UNKNOWN;
    return status == STATUS_PASS       ? RERUN_PASSED
           : status_is_failure(status) ? RERUN_FAILED
                                       : RERUN_REFUSED;
}

rerun_result rerun_in_full(reruns *self, const conv_problem *problem)
{
    return rerun(self, problem, NULL);
}

rerun_result rerun_again(reruns *self, const conv_problem *problem)
{
    return rerun(self, problem, self->one_call ? &(trial){.where = AGAINST_UPPER} : NULL);
}

rerun_result rerun_once(reruns *self, const conv_problem *problem)
{
    size_t known = self->seen.count;
    size_t index = hash_map_add(&self->seen, hash_bytes(0, problem, sizeof *problem));
    if (index == known) {
        self->results = alloc_grow(self->results, known, sizeof *self->results);
        self->results[index] = rerun_again(self, problem);
    }
    return self->results[index];
}

void reruns_free(reruns *self)
{
    runner_restart(self->kernel);
    hash_map_free(&self->seen);
    free(self->results);
}
