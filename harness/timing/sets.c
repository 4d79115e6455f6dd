#include "timing/sets.h"

#include "base/interrupt.h"

#include <stdlib.h>

static const double DEFAULT_BUDGET = 10;
enum { SETS_FOR_A_SUSPECT = 12, MOST_SETS = 1000 };

static void take_over_failure(candidate *original, candidate *stand_in)
{
    if (candidate_live(stand_in)) {
        outcome_free(&stand_in->outcome);
        return;
    }
    outcome_free(&original->outcome);
    original->outcome = stand_in->outcome;
    original->outcome.while_timed = true;
    text_append(original->outcome.context, sizeof original->outcome.context,
                "%sin a fresh worker, after it had passed", *original->outcome.context ? ", " : "");
}

/* The run's own workers are left alone, so that they still carry state from case to case. */
static bool run_fresh_set(sampler_pair *pair, round_limits limits)
{
    /* The sides take turns to start first, and so to allocate first. */
    sampler *samplers[2] = {&pair->today, &pair->baseline};
    if (pair->sets % 2) {
        samplers[0] = &pair->baseline;
        samplers[1] = &pair->today;
    }
    candidate stand_ins[2], *originals[2];
    for (int side = 0; side < 2; side++) {
        originals[side] = samplers[side]->timed;
        runner *fresh = runner_copy(originals[side]->runner, originals[side]->runner->label);
        stand_ins[side] =
            candidate_start(fresh, originals[side]->problem, originals[side]->timeout);
        samplers[side]->timed = &stand_ins[side];
    }
    sampling *shared = pair->today.shared;
    verify_timed_pass(shared->judge, stand_ins, 2);
    if (candidate_live(&stand_ins[0]) && candidate_live(&stand_ins[1]))
        samplers_run(shared, pair, 1, limits);

    for (int side = 0; side < 2; side++) {
        candidate_finish(&stand_ins[side]);
        runner_free(stand_ins[side].runner);
        take_over_failure(originals[side], &stand_ins[side]);
        samplers[side]->timed = originals[side];
        if (!candidate_live(originals[side]))
            samplers[side]->calls = 0;
    }
    return pair->today.calls && pair->baseline.calls;
}

/* A slow kernel may not gather the sets that a verdict needs within the budget. So the default
 * stretches, and even the user's own does not cut short what looks like a plain slowdown. */
static bool may_go_on(const baseline_settings *settings, int sets, double seconds,
                      const baseline_result *sofar)
{
    if (sets == MOST_SETS || interrupt_requested())
        return false;
    bool suspect = settings->budget ? sofar->low > 1 + settings->gate.threshold
                                    : gate_is_past_threshold(&settings->gate, sofar->ratio);
    if (suspect && sets < SETS_FOR_A_SUSPECT)
        return true;
    return settings->budget ? seconds < settings->budget
                            : seconds < DEFAULT_BUDGET || sets < FEWEST_SETS_FOR_A_CHANGE;
}

baseline_result sets_compare(sampler_pair *pair, const baseline_settings *settings,
                             round_limits limits, double seconds_spent)
{
    double start = clock_seconds() - seconds_spent;
    baseline_result result;
    for (bool go_on = true; go_on;) {
        pair->set_ends = alloc_grow(pair->set_ends, (size_t)pair->sets, sizeof *pair->set_ends);
        pair->set_ends[pair->sets++] = pair->today.count;
        paired_times times = {pair->today.samples, pair->baseline.samples, pair->set_ends,
                              pair->sets};
        result = gate_judge(&settings->gate, &times, false);
        go_on = result.verdict == VERDICT_UNSURE &&
                may_go_on(settings, pair->sets, clock_seconds() - start, &result);
        if (!go_on)
            result = gate_judge(&settings->gate, &times, true);
        else if (!run_fresh_set(pair, limits))
            return (baseline_result){0};
    }
    return result;
}
