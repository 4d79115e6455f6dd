#include "check/outputs.h"

#include "check/explain.h"

#include <stdlib.h>

void check_outputs(verifier *self, candidate *const *called, size_t count, fill_kind kind,
                   const char *when)
{
    judgement *all = alloc_zeroed(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = (judgement){
            .output = called[i]->output,
            .bound = bound_for_fill(called[i]->problem, kind, candidate_math(called[i]))};
    error err;
    double seconds_before = self->expected.seconds;
    bool ok = judge_outputs(&self->expected, all, count, &err);
    for (size_t i = 0; i < count; i++) {
        if (!ok)
            outcome_set(&called[i]->outcome, STATUS_SKIPPED, FAULT_NONE, "%s", err.message);
        else
            called[i]->plausible_math =
                ~candidate_math(called[i]) &
                explain_judgement(called[i]->problem, &all[i], kind, when, &called[i]->outcome);
        if (ok && self->expected.seconds > seconds_before)
            called[i]->outcome.reference_seconds = self->expected.seconds - seconds_before;
        mismatch_free(all[i].wrong);
    }
    free(all);
}
