#include "timing/sets.h"

#include "base/interrupt.h"

#include <math.h>

static const double DEFAULT_BUDGET = 10;
enum { SETS_FOR_A_LIKELY_CHANGE = 12, MOST_SETS = 1000 };

static void take_over_failure(candidate *original, candidate *copy)
{
    if (candidate_live(copy)) {
        outcome_free(&copy->outcome);
        return;
    }
    outcome_free(&original->outcome);
    original->outcome = copy->outcome;
    original->outcome.while_timed = true;
    text_append(original->outcome.context, sizeof original->outcome.context,
                "%sin a fresh worker, after it had passed", *original->outcome.context ? ", " : "");
}

/* The run's own workers are left alone, so that they still carry state from case to case. */
static bool run_fresh_set(sampler_pair *pair, bool baseline_first, round_limits limits)
{
    sampler *samplers[2] = {baseline_first ? &pair->baseline : &pair->today,
                            baseline_first ? &pair->today : &pair->baseline};
    candidate copies[2], *originals[2];
    for (int side = 0; side < 2; side++) {
        originals[side] = samplers[side]->timed;
        runner *fresh = runner_copy(originals[side]->runner, originals[side]->runner->label);
        copies[side] = candidate_start(fresh, originals[side]->problem, originals[side]->timeout);
        samplers[side]->timed = &copies[side];
    }
    sampling *shared = pair->today.shared;
    verify_timed_pass(shared->verifier, copies, 2);
    if (candidate_live(&copies[0]) && candidate_live(&copies[1]))
        samplers_run(shared, pair, 1, limits);

    for (int side = 0; side < 2; side++) {
        candidate_finish(&copies[side]);
        runner_free(copies[side].runner);
        take_over_failure(originals[side], &copies[side]);
        samplers[side]->timed = originals[side];
        if (!candidate_live(originals[side]))
            samplers[side]->calls = 0;
    }
    return pair->today.calls && pair->baseline.calls;
}

/* A slow kernel may not gather the sets that a verdict needs within the budget. So the default
 * budget may be exceeded, and so may the user's own if the kernel looks clearly slower. */
static bool may_go_on(const baseline_settings *settings, int sets, double seconds,
                      const baseline_result *sofar)
{
    if (sets == MOST_SETS || interrupt_requested())
        return false;
    double change = settings->budget ? sofar->low : fmax(sofar->ratio, 1 / sofar->ratio);
    if (change > 1 + settings->gate.threshold && sets < SETS_FOR_A_LIKELY_CHANGE)
        return true;
    return settings->budget ? seconds < settings->budget
                            : seconds < DEFAULT_BUDGET || sets < FEWEST_SETS_FOR_A_CHANGE;
}

baseline_result sets_compare(sampler_pair *pair, const baseline_settings *settings,
                             round_limits limits, double seconds_spent)
{
    double start = clock_seconds() - seconds_spent;
    int set_ends[MOST_SETS];
    paired_times times = {.set_ends = set_ends};
    for (;;) {
        set_ends[times.sets++] = pair->today.count;
        times.today = pair->today.samples;
        times.baseline = pair->baseline.samples;
        baseline_result result = gate_judge(&settings->gate, &times, false);
        if (result.verdict != VERDICT_UNSURE ||
            !may_go_on(settings, times.sets, clock_seconds() - start, &result))
            return gate_judge(&settings->gate, &times, true);
        /* The sides take turns to start first, and so to allocate first. */
        if (!run_fresh_set(pair, times.sets % 2, limits))
            return (baseline_result){0};
    }
}
