#include "check/checksum/checksum.h"

#include "base/alloc.h"
#include "check/checksum/compare.h"
#include "check/checksum/integers.h"
#include "check/checksum/sample.h"

#include <stdlib.h>

enum { FEWEST_TERMS = 8, FEWEST_FLOPS = 1 << 26, FEWEST_BYTES = 4 * MIB };

/* The sample's largest error is a few standard deviations of the errors of a right kernel. This
 * many times it is beyond what any of millions of checksums reaches by chance. */
static const double MARGIN = 3;
/* Further from an integer than this, an output no longer tells which one it stands for. */
static const double MOST_SLACK = 0.25;

static bool covers_whole_output(const expected_output *expected)
{
    tile_grid whole = tile_grid_for(expected->problem, expected->budget);
    return memcmp(whole.lengths, expected->grid.lengths, sizeof whole.lengths) == 0;
}

bool checksums_pay(const expected_output *expected)
{
    const conv_problem *problem = expected->problem;
    bool cached = expected->grid.total == 1 && expected->index == 0;
    bool large = problem_flops(problem) >= FEWEST_FLOPS || problem_bytes(problem) >= FEWEST_BYTES;
    return large && !cached && projection_terms(problem) >= FEWEST_TERMS &&
           covers_whole_output(expected);
}

static bool can_decide(const expected_output *expected, const judgement *judged, uint64_t key)
{
    /* An activation is not linear, and a ReLU hides half the sums. The projections know no scales,
     * residuals or zero points. */
    if (problem_needs(expected->problem) &
        (ALL_ACTIVATIONS | CONVRIG_SCALE | CONVRIG_RESIDUAL | CONVRIG_8_BIT))
        return false;
    if (expected->values == SMALL_INTEGERS)
        return integers_few_are_rounded(&judged->output, key);
    /* Larger integers are chosen so that most 16-bit outputs are rounded. */
    return expected->values == ANY_VALUES || judged->output.type == CONVRIG_F32;
}

static bool pad_lanes_are_zero(const tensor *output)
{
    mismatch *wrong = NULL;
    bool dirty = mismatch_add_pad_lanes(&wrong, output);
    mismatch_free(wrong);
    return !dirty;
}

/* `sampled` hold the errors that the sample found, which are 0 where the bound is exact. */
static bool projections_agree(const expected_output *expected, uint64_t key,
                              const judgement *sampled, size_t count, double *reading_seconds)
{
    projection by;
    projection_draw(&by, expected->problem, key);
    summed_output *outputs = alloc_zeroed(count, sizeof *outputs);
    integer_outputs *integers = alloc_zeroed(count, sizeof *integers);
    for (size_t i = 0; i < count; i++) {
        double allowed = MARGIN * sampled[i].largest_error;
        projection_source source = {problem_output(expected->problem), &sampled[i].output};
        if (expected->values == SMALL_INTEGERS) {
            integers[i] =
                (integer_outputs){expected, &sampled[i].bound, (float)fmin(allowed, MOST_SLACK)};
            source.filter = integers_restore;
            source.context = &integers[i];
        }
        outputs[i] = (summed_output){source, source.filter ? 0 : allowed * projection_norm(&by)};
    }
    bool agree = checksums_agree(&by, expected, outputs, count, reading_seconds);
    for (size_t i = 0; i < count; i++)
        *reading_seconds = fmax(*reading_seconds - integers[i].seconds / expected->threads, 0);
    free(outputs);
    free(integers);
    return agree;
}

bool checksums_pass(expected_output *expected, uint64_t key, judgement *all, size_t count)
{
    double start = clock_seconds(), seconds_before = expected->seconds, reading_seconds = 0;
    bool pass = count > 0, exact = true;
    for (size_t i = 0; pass && i < count; i++) {
        pass = can_decide(expected, &all[i], random_at(key, 0));
        exact &= all[i].bound.exact;
    }
    if (!pass)
        return false;
    judgement *sampled = alloc_copy(all, count, sizeof *all);
    pass = (exact || sample_passes(expected, random_at(key, 1), sampled, count)) &&
           projections_agree(expected, random_at(key, 2), sampled, count, &reading_seconds);
    reading_seconds -= clock_seconds();
    for (size_t i = 0; i < count; i++) {
        pass = pass && pad_lanes_are_zero(&all[i].output);
        mismatch_free(sampled[i].wrong);
    }
    reading_seconds += clock_seconds();
    for (size_t i = 0; pass && i < count; i++) {
        all[i] = sampled[i];
        all[i].by_checksums = true;
    }
    free(sampled);
    expected->seconds = seconds_before + clock_seconds() - start - reading_seconds;
    return pass;
}
