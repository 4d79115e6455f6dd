#include "timing/sets.h"

#include "base/interrupt.h"
#include "timing/fresh.h"
#include "timing/statistics.h"

static bool run_fresh_set(sampler_pair *pair, bool baseline_first, round_limits limits)
{
    sampler *samplers[2] = {baseline_first ? &pair->baseline : &pair->today,
                            baseline_first ? &pair->today : &pair->baseline};
    candidate copies[2], *originals[2];
    for (int side = 0; side < 2; side++) {
        originals[side] = samplers[side]->timed;
        copies[side] = fresh_copy(originals[side]);
        samplers[side]->timed = &copies[side];
    }
    sampling *shared = pair->today.shared;
    verify_timed_pass(shared->verifier, copies, 2);
    if (candidate_live(&copies[0]) && candidate_live(&copies[1]))
        samplers_run(shared, pair, 1, limits);

    for (int side = 0; side < 2; side++) {
        fresh_finish(&copies[side], originals[side]);
        samplers[side]->timed = originals[side];
        if (!candidate_live(originals[side]))
            samplers[side]->calls = 0;
    }
    return pair->today.calls && pair->baseline.calls;
}

baseline_result sets_compare(sampler_pair *pair, const baseline_settings *settings,
                             round_limits limits, double seconds_spent)
{
    double start = clock_seconds() - seconds_spent;
    gate_evidence evidence = {0};
    baseline_result result;
    for (;;) {
        int first = evidence.rounds;
        gate_add_set(&evidence, pair->today.samples + first, pair->baseline.samples + first,
                     pair->today.count - first);
        if (gate_decide(settings, &evidence, clock_seconds() - start, &result) ||
            interrupt_requested())
            break;
        /* The sides take turns to start first, and so to allocate first. */
        if (!run_fresh_set(pair, evidence.sets % 2, limits))
            return (baseline_result){0};
    }
    result.seconds = summarize(pair->baseline.samples, result.rounds).median;
    return result;
}
