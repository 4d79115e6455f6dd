#include "check/judge.h"

#include "base/alloc.h"
#include "base/interrupt.h"

#include <stdlib.h>

/* One for each thread, a cache line apart. */
typedef struct {
    double worst_ratio, largest_error;
    char padding[48];
} tally;

typedef struct {
    const expected_output *expected;
    const judgement *judged;
    tally *tallies;
} comparison;

/* Nearly every run is plainly right, which these two show in vector loops. */
static inline __attribute__((always_inline)) bool
plainly_equal(const error_bound *by, const float *got, const double *y, int64_t length)
{
    uint64_t type = by->type;
    float least_allowed = (float)by->activation->apply(-INFINITY);
    int differ = 0;
    for (int64_t i = 0; i < length; i++) {
        float wanted = round_to(type, (float)y[i]);
        differ |= got[i] != (wanted > least_allowed ? wanted : least_allowed);
    }
    return !differ;
}

static inline __attribute__((always_inline)) bool
plainly_finite(const error_bound *given, const float *got, const double *y, const double *scale,
               double bias, double peak, int64_t length, tally *sofar)
{
    const error_bound by = *given;
    double ratio = sofar->worst_ratio, largest = sofar->largest_error, total = 0;
    double least_allowed = by.activation->apply(-INFINITY);
#pragma omp simd reduction(max : ratio, largest) reduction(+ : total)
    for (int64_t i = 0; i < length; i++) {
        double value = got[i], activated = y[i] > least_allowed ? y[i] : least_allowed;
        double difference = fabs(value - (value == 0 ? activated : y[i]));
        double own_ratio = difference / bound_at(&by, y[i], bias, scale[i], peak);
        ratio = own_ratio > ratio ? own_ratio : ratio;
        largest = difference > largest ? difference : largest;
        total += value < least_allowed ? INFINITY : difference;
    }
    if (isfinite(total))
        *sofar = (tally){.worst_ratio = ratio, .largest_error = largest};
    return isfinite(total);
}

static inline __attribute__((always_inline)) void
compare_run(const comparison *job, const pixel_run *run, const float *got)
{
    const error_bound *by = &job->judged->bound;
    tally *sofar = &job->tallies[run->thread];
    const double *y = job->expected->sums.y + run->in_box;
    if (by->exact && by->activation->only_clamps && plainly_equal(by, got, y, run->length))
        return;
    const double *scale = by->exact ? NULL : job->expected->sums.scale + run->in_box;
    double bias = expected_bias(job->expected, run->channel);
    double peak = by->of_peak ? expected_peak(job->expected, run->outer, run->channel) : 0;
    if (scale && by->activation->only_clamps &&
        plainly_finite(by, got, y, scale, bias, peak, run->length, sofar))
        return;
    for (int64_t i = 0; i < run->length; i++) {
        double ratio = bound_ratio(by, got[i], y[i], bias, scale ? scale[i] : 0, peak);
        sofar->worst_ratio = fmax(sofar->worst_ratio, ratio);
        if (ratio > 0)
            sofar->largest_error =
                fmax(sofar->largest_error,
                     isnan(got[i]) ? INFINITY : fabs(got[i] - by->activation->apply(y[i])));
    }
}

WIDE_VECTORS static void compare_block(void *context, const pixel_block *block)
{
    const comparison *job = context;
    float values[BLOCK_VALUES], got[RUN_LENGTH];
    tensor_read_block(&job->judged->output, block, values);
    pixel_run run = block->first;
    for (int64_t lane = 0, channels = block->channels; lane < channels; lane++) {
        for (int64_t i = 0; i < run.length; i++)
            got[i] = values[i * channels + lane];
        compare_run(job, &run, got);
        run.channel++;
        run.in_box += block->box_plane;
    }
}

static bool judge_tile(expected_output *expected, judgement *judged, error *err)
{
    if (!judged->bound.exact && !expected_add_scale(expected, err))
        return false;
    tally *tallies = alloc_zeroed((size_t)expected->threads, sizeof *tallies);
    tensor_visit_blocks(&judged->output, &expected->part, expected->threads, compare_block,
                        &(comparison){expected, judged, tallies});
    double worst = 0;
    for (int thread = 0; thread < expected->threads; thread++) {
        worst = fmax(worst, tallies[thread].worst_ratio);
        judged->largest_error = fmax(judged->largest_error, tallies[thread].largest_error);
    }
    free(tallies);
    judged->worst_ratio = fmax(judged->worst_ratio, worst);
    if (worst <= 1)
        return true;
    if (!expected_add_scale(expected, err))
        return false;
    mismatch_add_tile(&judged->wrong, expected, &judged->output, &judged->bound);
    return true;
}

bool judge_outputs(expected_output *expected, judgement *all, size_t count, error *err)
{
    bool ok = true;
    for (int64_t index = 0; ok && count && index < expected->grid.total; index++) {
        ok = (!interrupt_requested() || error_fail(err, "interrupted")) &&
             expected_load(expected, index, err);
        for (size_t i = 0; ok && i < count; i++)
            ok = judge_tile(expected, &all[i], err);
    }
    for (judgement *judged = all; judged < all + count; judged++) {
        if (!ok) {
            mismatch_free(judged->wrong);
            judged->wrong = NULL;
        } else if (mismatch_add_pad_lanes(&judged->wrong, &judged->output)) {
            judged->worst_ratio = INFINITY;
        }
    }
    return ok;
}
