#include "timing/gate.h"

#include "base/alloc.h"
#include "timing/statistics.h"

#include <math.h>
#include <stdlib.h>

/* The accepted chances of a false alarm. */
static const double CHANCE_A_COMPARISON = 0.001, CHANCE_A_RUN = 0.01;

/* Of the logarithms of the sets' median ratios. */
static trimmed_mean mean_of_sets(const paired_times *times)
{
    double *medians = alloc_zeroed((size_t)times->sets, sizeof *medians);
    for (int set = 0, first = 0; set < times->sets; first = times->set_ends[set++])
        medians[set] = log(summarize_ratios(times->today + first, times->baseline + first,
                                            times->set_ends[set] - first)
                               .median);
    trimmed_mean mean = trimmed_mean_of(medians, times->sets);
    free(medians);
    return mean;
}

/* Whether both the rounds and the sets lean to one side further than noise would take them. */
static bool is_beyond_noise(const gate_settings *gate, const paired_times *times,
                            trimmed_mean of_sets, bool slower)
{
    int against = 0, untied = 0;
    for (int round = 0; round < times->set_ends[times->sets - 1]; round++) {
        double excess = times->today[round] - times->baseline[round];
        untied += excess != 0;
        against += slower ? excess < 0 : excess > 0;
    }
    /* The test is repeated after each set, and each repeat adds to the chance of a false alarm. */
    int looks = times->sets - FEWEST_SETS_FOR_A_CHANGE + 1;
    double chance =
        fmin(CHANCE_A_COMPARISON, CHANCE_A_RUN / (double)gate->comparisons) / fmax(looks, 1);
    return looks > 0 && chance_of_at_most(against, untied) <= chance &&
           (slower ? of_sets.mean : -of_sets.mean) >
               of_sets.standard_error * student_quantile(chance, of_sets.freedom);
}

baseline_result gate_judge(const gate_settings *gate, const paired_times *times, bool last_look)
{
    int rounds = times->set_ends[times->sets - 1];
    sample_summary pooled = summarize_ratios(times->today, times->baseline, rounds);
    baseline_result result = {.verdict = VERDICT_UNSURE,
                              .rounds = rounds,
                              .seconds = summarize(times->baseline, rounds).median,
                              .ratio = pooled.median,
                              .low = pooled.low,
                              .high = pooled.high};
    if (times->sets < 2)
        return result;

    trimmed_mean of_sets = mean_of_sets(times);
    double margin = of_sets.standard_error * student_quantile(0.025, of_sets.freedom);
    result.low = fmin(result.low, exp(of_sets.mean - margin));
    result.high = fmax(result.high, exp(of_sets.mean + margin));

    double upper = 1 + gate->threshold, lower = 1 / upper;
    if (result.low >= lower && result.high <= upper)
        result.verdict = VERDICT_SAME;
    else if ((last_look ? result.ratio : result.low) > upper &&
             is_beyond_noise(gate, times, of_sets, true))
        result.verdict = VERDICT_SLOWER;
    else if ((last_look ? result.ratio : result.high) < lower &&
             is_beyond_noise(gate, times, of_sets, false))
        result.verdict = VERDICT_FASTER;
    return result;
}
