#include "timing/gate.h"

#include "base/alloc.h"
#include "timing/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The accepted chances of a false alarm. */
static const double CHANCE_A_COMPARISON = 0.001, CHANCE_A_RUN = 0.01;
/* A sample is disturbed if it is this much longer than the fastest fifth of its side's. */
static const double DISTURBED = 1.3;
static const double CHANCE_OF_ONE_SIDED_DISTURBANCE = 0.002;

/* Without --budget, in seconds: for any row, and for one that may still hide a slowdown. */
static const double USUAL_BUDGET = 20, LONGEST_BUDGET = 120;
enum { FEWEST_SETS_FOR_A_CHANGE = 3, SETS_FOR_A_LIKELY_CHANGE = 12 };

/* Of the logarithms. It counts the samples that it leaves out. */
static trimmed_mean undisturbed_time(const double *samples, int count, int *disturbed)
{
    double *logs = alloc_zeroed((size_t)count, sizeof *logs);
    for (int i = 0; i < count; i++)
        logs[i] = log(samples[i]);
    sort_ascending(logs, count);
    int kept = count;
    while (logs[kept - 1] > logs[count / 5] + log(DISTURBED))
        kept--;
    *disturbed += count - kept;
    trimmed_mean time = trimmed_mean_of(logs, kept);
    free(logs);
    return time;
}

void gate_add_set(gate_evidence *evidence, const double *today, const double *baseline, int rounds)
{
    double *logs = alloc_zeroed((size_t)rounds, sizeof *logs);
    for (int i = 0; i < rounds; i++)
        logs[i] = log(today[i] / baseline[i]);
    double paired_error = trimmed_mean_of(logs, rounds).standard_error;
    int set = evidence->sets++;
    evidence->rounds += rounds;
    evidence->of_all_rounds.values[set] = (logs[(rounds - 1) / 2] + logs[rounds / 2]) / 2;
    evidence->of_all_rounds.errors[set] = paired_error;
    free(logs);

    trimmed_mean now = undisturbed_time(today, rounds, &evidence->disturbed_today);
    trimmed_mean before = undisturbed_time(baseline, rounds, &evidence->disturbed_baseline);
    evidence->undisturbed.values[set] = now.mean - before.mean;
    /* Drift that both sides share spreads their times, but not their ratio. */
    evidence->undisturbed.errors[set] =
        fmin(hypot(now.standard_error, before.standard_error), paired_error);
}

static const set_ratios *ratios_that_count(const gate_evidence *evidence)
{
    int today = evidence->disturbed_today, baseline = evidence->disturbed_baseline;
    return chance_of_at_most(today < baseline ? today : baseline, today + baseline) <
                   CHANCE_OF_ONE_SIDED_DISTURBANCE
               ? &evidence->of_all_rounds
               : &evidence->undisturbed;
}

/* Of the logarithm of the ratio. */
static trimmed_mean estimate_change(const gate_evidence *evidence)
{
    const set_ratios *ratios = ratios_that_count(evidence);
    int sets = evidence->sets;
    double within = summarize(ratios->errors, sets).median / sqrt(sets);
    if (sets == 1)
        return (trimmed_mean){ratios->values[0], within, evidence->rounds / 2};
    double values[MOST_SETS];
    memcpy(values, ratios->values, (size_t)sets * sizeof *values);
    trimmed_mean change = trimmed_mean_of(values, sets);
    /* A few sets may agree by luck. */
    change.standard_error = fmax(change.standard_error, within);
    return change;
}

static bool is_beyond_noise(const gate_settings *gate, trimmed_mean change, int sets)
{
    /* The test is repeated after each set, and each repeat adds to the chance of a false alarm. */
    int looks = sets - FEWEST_SETS_FOR_A_CHANGE + 1;
    double chance = fmin(CHANCE_A_COMPARISON, CHANCE_A_RUN / (double)gate->comparisons);
    return looks > 0 && fabs(change.mean) > change.standard_error *
                                                student_quantile(chance / looks, change.freedom);
}

/* A slow kernel may not gather the sets that a verdict needs within the budget. So the default
 * budget may be exceeded, and so may the user's own if the kernel looks clearly slower. */
static bool has_usual_time_left(const baseline_settings *settings, int sets, double seconds,
                                const baseline_result *sofar)
{
    double change = settings->budget ? sofar->low : fmax(sofar->ratio, 1 / sofar->ratio);
    if (change > 1 + settings->gate.threshold && sets < SETS_FOR_A_LIKELY_CHANGE)
        return true;
    return settings->budget ? seconds < settings->budget
                            : seconds < USUAL_BUDGET || sets < FEWEST_SETS_FOR_A_CHANGE;
}

bool gate_decide(const baseline_settings *settings, const gate_evidence *evidence,
                 double seconds_spent, baseline_result *result)
{
    int sets = evidence->sets;
    trimmed_mean change = estimate_change(evidence);
    double margin = change.standard_error * student_quantile(0.025, change.freedom);
    *result = (baseline_result){.verdict = VERDICT_UNSURE,
                                .rounds = evidence->rounds,
                                .ratio = exp(change.mean),
                                .low = exp(change.mean - margin),
                                .high = exp(change.mean + margin)};

    bool has_time = sets < MOST_SETS && has_usual_time_left(settings, sets, seconds_spent, result);
    double threshold = log1p(settings->gate.threshold), size = fabs(change.mean);
    /* While there is time, a change counts only once its whole interval is past the threshold:
     * looking again and again would flag smaller ones by luck. */
    if (sets > 1 && size + margin <= threshold)
        result->verdict = VERDICT_SAME;
    else if (size - (has_time ? margin : 0) > threshold &&
             is_beyond_noise(&settings->gate, change, sets))
        result->verdict = change.mean > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
    if (result->verdict != VERDICT_UNSURE || sets == MOST_SETS)
        return true;

    bool may_hide_a_slowdown = change.mean + margin > 1.5 * threshold;
    return !has_time &&
           (settings->budget || !may_hide_a_slowdown || seconds_spent >= LONGEST_BUDGET);
}
