#include "check/judge.h"

#include "base/alloc.h"

#include <stdlib.h>

/* One for each thread, a cache line apart. */
typedef struct {
    double worst_ratio, largest_error;
    char padding[48];
} error_maxima;

typedef struct {
    const expected_output *expected;
    const judgement *judged;
    error_maxima *per_thread;
} comparison;

/* These two vectorised fast paths settle nearly every run. If one returns false, the run is
 * compared again element by element. */
static inline __attribute__((always_inline)) bool
quick_check_exact(const error_bound *bound, const float *got, const double *y, int64_t length)
{
    uint64_t type = bound->type;
    float least_allowed = (float)activate(&bound->activation, -INFINITY);
    int differ = 0;
    for (int64_t i = 0; i < length; i++) {
        float wanted = round_to(type, (float)y[i]);
        differ |= got[i] != (wanted > least_allowed ? wanted : least_allowed);
    }
    return !differ;
}

static inline __attribute__((always_inline)) bool
quick_check_bounded(const error_bound *given, const float *got, const double *y,
                    const double *magnitude, double bias, double peak, int64_t length,
                    error_maxima *maxima)
{
    const error_bound bound = *given;
    double ratio = maxima->worst_ratio, largest = maxima->largest_error, total = 0;
    double least_allowed = activate(&bound.activation, -INFINITY);
#pragma omp simd reduction(max : ratio, largest) reduction(+ : total)
    for (int64_t i = 0; i < length; i++) {
        double value = got[i], activated = y[i] > least_allowed ? y[i] : least_allowed;
        double difference = fabs(value - (value == 0 ? activated : y[i]));
        double own_ratio = difference / bound_at(&bound, y[i], bias, magnitude[i], peak);
        ratio = own_ratio > ratio ? own_ratio : ratio;
        largest = difference > largest ? difference : largest;
        total += value < least_allowed ? INFINITY : difference;
    }
    if (isfinite(total))
        *maxima = (error_maxima){.worst_ratio = ratio, .largest_error = largest};
    return isfinite(total);
}

static inline __attribute__((always_inline)) void
compare_run(const comparison *self, const pixel_run *run, const float *got)
{
    const error_bound *bound = &self->judged->bound;
    error_maxima *maxima = &self->per_thread[run->thread];
    const double *y = self->expected->sums.y + run->in_box;
    bool is_plain = bound->activation.form == CLAMPS_BELOW && !bound->has_epilogue;
    if (is_plain && bound->exact && quick_check_exact(bound, got, y, run->length))
        return;
    expected_element each = expected_at(self->expected, run);
    if (is_plain && !bound->exact &&
        quick_check_bounded(bound, got, y, self->expected->sums.magnitude + run->in_box, each.bias,
                            each.peak, run->length, maxima))
        return;
    double exactly[RUN_LENGTH];
    if (bound->type == CONVRIG_S32)
        tensor_read_run_exactly(&self->judged->output, run, exactly);
    for (int64_t i = 0; i < run->length; i++) {
        expected_move(self->expected, run->in_box + i, &each);
        double value = bound->type == CONVRIG_S32 ? exactly[i] : got[i];
        double ratio = bound_ratio(bound, value, &each);
        maxima->worst_ratio = ratio > maxima->worst_ratio ? ratio : maxima->worst_ratio;
        /* Only the real fill reports the errors of right outputs. */
        if (ratio > (bound->exact_sums ? 1 : 0))
            maxima->largest_error =
                fmax(maxima->largest_error,
                     isnan(value)
                         ? INFINITY
                         : fabs(value - activate(&bound->activation, each.y) - bound->zero_point));
    }
}

WIDE_VECTORS static void compare_block(void *context, const pixel_block *block)
{
    const comparison *self = context;
    float values[BLOCK_VALUES], got[RUN_LENGTH];
    tensor_read_block(&self->judged->output, block, values);
    pixel_run run = block->first;
    for (int64_t lane = 0, channels = block->channels; lane < channels; lane++) {
        for (int64_t i = 0; i < run.length; i++)
            got[i] = values[i * channels + lane];
        compare_run(self, &run, got);
        run.channel++;
        run.in_box += block->box_plane;
    }
}

static bool judge_tile(expected_output *expected, judgement *judged, error *err)
{
    if (!judged->bound.exact_sums && !judged->bound.of_integers &&
        !expected_add_magnitude(expected, err))
        return false;
    error_maxima *per_thread = alloc_zeroed((size_t)expected->threads, sizeof *per_thread);
    tensor_visit_blocks(&judged->output, &expected->part, expected->threads, compare_block,
                        &(comparison){expected, judged, per_thread});
    double worst = 0;
    for (int thread = 0; thread < expected->threads; thread++) {
        worst = fmax(worst, per_thread[thread].worst_ratio);
        judged->largest_error = fmax(judged->largest_error, per_thread[thread].largest_error);
    }
    free(per_thread);
    judged->worst_ratio = fmax(judged->worst_ratio, worst);
    if (worst <= 1)
        return true;
    if (!expected_add_magnitude(expected, err))
        return false;
    mismatch_add_tile(&judged->wrong, expected, &judged->output, &judged->bound);
    return true;
}

bool judge_tiles(expected_output *expected, judgement *all, size_t count, error *err)
{
    bool ok = true;
    for (int64_t index = 0; ok && count && index < expected->grid.total; index++) {
        ok = expected_load(expected, index, err);
        for (size_t i = 0; ok && i < count; i++)
            ok = judge_tile(expected, &all[i], err);
    }
    return ok;
}

bool judge_outputs(expected_output *expected, judgement *all, size_t count, error *err)
{
    bool ok = judge_tiles(expected, all, count, err);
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
