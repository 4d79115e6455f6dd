#include "check/outputs.h"

#include "base/hash.h"
#include "check/checksum/checksum.h"
#include "check/explain.h"
#include "check/misreadings.h"

#include <stdlib.h>

/* Each trial of each case has its own weights, whatever ran before it. */
static uint64_t checksum_key(const verifier *self, const char *when)
{
    return hash_text(hash_bytes(self->settings.seed, self->expected.problem, sizeof(conv_problem)),
                     when);
}

bool judge_filled(verifier *self, judgement *all, size_t count, const char *when, error *err)
{
    return (count && self->settings.checksum && checksums_pay(&self->expected) &&
            checksums_pass(&self->expected, checksum_key(self, when), all, count)) ||
           judge_outputs(&self->expected, all, count, err);
}

static void check_all(verifier *self, candidate *const *called, size_t count, fill_kind kind,
                      const char *when, bool in_full)
{
    judgement *all = alloc_zeroed(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = (judgement){
            .output = called[i]->output,
            .bound = bound_for_fill(called[i]->problem, kind, candidate_math(called[i]))};
    error err;
    double seconds_before = self->expected.seconds;
    bool ok = in_full ? judge_outputs(&self->expected, all, count, &err)
                      : judge_filled(self, all, count, when, &err);
    for (size_t i = 0; i < count; i++) {
        if (!ok)
            outcome_set(&called[i]->outcome, STATUS_SKIPPED, FAULT_NONE, "%s", err.message);
        else
            called[i]->plausible_math =
                ~candidate_math(called[i]) &
                explain_judgement(called[i]->problem, &all[i], kind, when, &called[i]->outcome);
        called[i]->has_symptom = explain_finds_symptom(all[i].wrong);
        if (explain_by_misreading(self, &all[i], &called[i]->outcome)) {
            called[i]->has_symptom = true;
            called[i]->plausible_math = 0;
        }
        if (ok && self->expected.seconds > seconds_before)
            called[i]->outcome.reference_seconds = self->expected.seconds - seconds_before;
        called[i]->outcome.by_checksums |= all[i].by_checksums;
        mismatch_free(all[i].wrong);
    }
    free(all);
}

void check_outputs_in_full(verifier *self, candidate *const *called, size_t count, fill_kind kind,
                           const char *when)
{
    check_all(self, called, count, kind, when, true);
}

/* Math is assumed only to explain a failure, and explanations come from the full reference. */
void check_outputs(verifier *self, candidate *const *called, size_t count, fill_kind kind,
                   const char *when)
{
    check_all(self, called, count, kind, when, count == 1 && called[0]->assumed_math);
}
