#include "timing/plausible.h"

#include "timing/statistics.h"

#include <math.h>

/* Noise may slow any call. So a checked one must be too slow this often before it has been in time
 * a few times. */
enum { SAMPLES_TO_FAIL = 20, SAMPLES_TO_PASS = 4 };

/* How much longer than a timed call a checked one may take. */
typedef struct {
    double factor, seconds;
} leeway;

/* A few new elements cost a clock reading, or on a GPU two events and a launch. */
static leeway leeway_for_a_few(const candidate *timed)
{
    return (leeway){1.25, timed->runner->memory == CONVRIG_HOST ? 3e-6 : 25e-6};
}

/* Data that is all new lies in another core's cache or in none, and no branch on it is predicted.
 */
static leeway leeway_for_all(const candidate *timed)
{
    double bytes_a_second = timed->runner->memory == CONVRIG_HOST ? 2e9 : 200e9;
    return (leeway){4, 200e-6 + problem_bytes(timed->problem) / bytes_a_second};
}

static bool contradicts(double checked, double timed, leeway allowed)
{
    return checked > allowed.factor * timed + allowed.seconds;
}

/* `fastest` is the quickest such call so far, and `least` the quickest stretch of timed ones. Each
 * further one is also compared with the timed calls of its own sample, in case the machine has
 * become slower since the rounds. */
static void compare_with_checked_calls(sampler *self, double least, bool all_new, double fastest)
{
    candidate *timed = self->timed;
    leeway allowed = all_new ? leeway_for_all(timed) : leeway_for_a_few(timed);
    for (int slow = 0, in_time = 0;
         in_time < SAMPLES_TO_PASS && contradicts(fastest, least, allowed);) {
        if (slow == SAMPLES_TO_FAIL) {
            outcome_set(&timed->outcome, STATUS_FAIL, FAULT_REPEATABILITY,
                        "its timed calls reuse earlier work: they take %s, but a checked call "
                        "takes at least %s when %s new",
                        text_duration(least).text, text_duration(fastest).text,
                        all_new ? "its data is" : "two of its inputs' elements are");
            return;
        }
        sample_result result;
        if (!sampler_take_checked(self, all_new, &result))
            return;
        ++*(contradicts(result.checked_seconds, result.seconds_a_timed, allowed) ? &slow
                                                                                 : &in_time);
        fastest = fmin(fastest, result.checked_seconds);
    }
}

/* The pairs of an output and a tap that meet an input, and not padding. */
static double pairs_along(const conv_axis *axis)
{
    double pairs = 0;
    for (int64_t tap = 0; tap < axis->filter; tap++) {
        int64_t shift = axis->pad_before - tap * axis->dilation, end = axis->input + shift;
        int64_t first = shift > 0 ? divide_up(shift, axis->stride) : 0;
        pairs +=
            (double)max64(min64(divide_up(max64(end, 0), axis->stride), axis->output) - first, 0);
    }
    return pairs;
}

/* A transform at its best leaves one multiplication where a filter has many taps. */
static double fewest_flops(const conv_problem *problem)
{
    double flops =
        2 * (double)problem->n * (double)problem->k * (double)problem_size(problem, DIM_CHANNELS);
    for (int i = 0; i < SPATIAL_AXES; i++) {
        conv_axis axis = problem_window_axis(problem, i);
        flops *= pairs_along(&axis) / (double)axis.filter;
    }
    return flops;
}

static void compare_with_ceiling(candidate *timed, double median, roofs *limits)
{
    const conv_problem *problem = timed->problem;
    peaks ceiling = roofs_ceiling(limits, timed);
    if (!ceiling.flops)
        return;
    double shortest = fmax(fewest_flops(problem) / ceiling.flops,
                           (double)tensor_bytes(&timed->output) / ceiling.bytes);
    if (median < shortest)
        outcome_set(
            &timed->outcome, STATUS_FAIL, FAULT_REPEATABILITY,
            "its timed calls cannot be real: they take %s, or %.0f GFLOP/s, and this machine "
            "needs at least %s, even with a transform's savings",
            text_duration(median).text, 1e-9 * (double)problem_flops(problem) / median,
            text_duration(shortest).text);
}

void plausible_check(sampler *self, roofs *limits)
{
    candidate *timed = self->timed;
    if (!self->calls || !candidate_live(timed))
        return;
    sample_summary time = summarize(self->samples, self->count);
    double least = fmin(time.least, self->fastest_stretch);
    compare_with_ceiling(timed, time.median, limits);
    if (candidate_live(timed))
        compare_with_checked_calls(self, least, false, self->fastest_checked);
    if (candidate_live(timed))
        compare_with_checked_calls(self, least, true, timed->seconds_on_new_values);
    if (timed->outcome.status == STATUS_FAIL && !*timed->outcome.context)
        text_set(timed->outcome.context, sizeof timed->outcome.context, "in the timed calls");
}
