/* Names where the wrong elements lie, from their indices along each axis. */
#include "check/explain.h"

#include "check/taps.h"

#include <inttypes.h>
#include <math.h>

enum { A_FEW = 12, CONVINCING_COUNT = 100 };
static const double CONVINCING_ODDS = 0.01;

output_words words_for_output(const conv_problem *problem)
{
    bool transposed = problem->transposed, is_3d = problem_is_3d(problem);
    const char *of_images = is_3d ? "NCDHW" : "NCHW";
    const output_words all[TENSOR_COUNT] = {
        [TENSOR_Y] = {{"image", "channel", "output depth slice", "output row", "output column",
                       "pixel", "voxel"},
                      transposed ? "outputs that no filter tap reaches"
                                 : "outputs that see padding",
                      of_images},
        [TENSOR_X] = {{"image", "channel", "input depth slice", "input row", "input column",
                       "pixel", "voxel"},
                      transposed ? "inputs with a tap that the padding crops"
                                 : "inputs that no filter tap touches",
                      of_images},
        [TENSOR_W] = {{transposed ? "input channel" : "filter", "channel", "filter depth slice",
                       "filter row", "filter column", "tap", "tap"},
                      "taps that see nothing but padding",
                      transposed ? is_3d ? "CKTRS" : "CKRS"
                      : is_3d    ? "KCTRS"
                                 : "KCRS"},
    };
    return all[problem_output(problem)];
}

static bool is_one_stretch(const axis_marks *axis)
{
    return axis->distinct == axis->highest - axis->lowest + 1;
}

static short_text name_stretch(const char *name, int which, const axis_marks *axis)
{
    bool to_the_end = axis->highest == axis->size - 1, channels = which == AXIS_CHANNEL;
    if (axis->distinct == 1 && !channels && (to_the_end || axis->lowest == 0))
        return text_short("the %s %s", to_the_end ? "last" : "first", name);
    if (axis->distinct == 1)
        return text_short("%s %" PRId64 "%s", name, axis->lowest, to_the_end ? ", the last" : "");
    if (axis->lowest == 1 && to_the_end)
        return text_short("%ss after the first", name);
    return text_short("%ss %" PRId64 " to %" PRId64 "%s", name, axis->lowest, axis->highest,
                      to_the_end ? ", the last" : "");
}

static bool is_both_ends(const axis_marks *axis)
{
    int changes = 0;
    for (int64_t i = 1; i < axis->size; i++)
        changes += axis->marks[i] != axis->marks[i - 1];
    return axis->lowest == 0 && changes == 2;
}

/* Whether the marks are the same stretch of each `period`, seen at least twice. */
static bool repeats(const axis_marks *axis, int64_t period, int64_t *length)
{
    int64_t first = axis->lowest % period;
    for (*length = 0; axis->lowest + *length < axis->size && axis->marks[axis->lowest + *length];)
        ++*length;
    if (axis->lowest >= period || first + *length > period || axis->distinct <= *length)
        return false;
    for (int64_t i = 0; i < axis->size; i++)
        if (axis->marks[i] != (i % period >= first && i % period < first + *length))
            return false;
    return true;
}

/* Empty where the axis says nothing. */
static short_text name_marks(const char *name, int which, const axis_marks *axis)
{
    if (axis->distinct == axis->size)
        return (short_text){""};
    if (is_one_stretch(axis))
        return name_stretch(name, which, axis);
    for (int64_t period = 2, length; period <= 256; period += period < 4 ? 1 : period) {
        if (!repeats(axis, period, &length) || (axis->distinct == 2 && which != AXIS_CHANNEL))
            continue;
        if (length > 1)
            return text_short("%ss %" PRId64 " to %" PRId64 " of every %" PRId64, name,
                              axis->lowest, axis->lowest + length - 1, period);
        return text_short("one %s in %" PRId64 ", from %" PRId64, name, period, axis->lowest);
    }
    return is_both_ends(axis) ? text_short("the first and last %ss", name) : (short_text){""};
}

/* A few stray elements fit some pattern by chance, but leave much of it right. */
static bool fits_by_chance(double count, double region, double elements)
{
    if (count < A_FEW && count < region && pow(region / elements, count) > CONVINCING_ODDS)
        return true;
    return count < CONVINCING_COUNT && count < region / 3;
}

/* As when a loop over the whole buffer leaves out its tail. */
static bool is_one_stretch_of_memory(const mismatch *wrong)
{
    return wrong->count > 1 && wrong->last_offset - wrong->first[0].offset + 1 == wrong->count;
}

/* A tile that ends in the middle of a row, or of a slice, is no box. */
static bool is_tile(const axis_marks *flat, int64_t box_size)
{
    return flat->distinct < box_size && is_one_stretch(flat) && flat->distinct > 2;
}

/* Words for a set of positions that the filter's taps mark out, if the wrong ones are such. */
static const char *name_by_taps(const mismatch *wrong, const conv_problem *problem, bool is_box)
{
    tensor_id output = problem_output(problem);
    const axis_marks *voxels = &wrong->axes[AXIS_VOXEL];
    /* Much of an output may see padding by chance, but an empty sum is rare enough to name. */
    bool empty_sums = output == TENSOR_W || output == problem_padded_tensor(problem);
    if (wrong->signs[SIGN_AT_BORDER] == wrong->count && (empty_sums || !is_box))
        return words_for_output(problem).border;
    if (wrong->signs[SIGN_OVERLAP] == wrong->count && voxels->distinct < voxels->size &&
        10 * voxels->distinct >= 9 * taps_count_overlaps(problem))
        return "outputs that several taps reach";
    return NULL;
}

void explain_position(const mismatch *wrong, const conv_problem *problem, char *text, size_t size)
{
    const output_words words = words_for_output(problem);
    const axis_marks *axes = wrong->axes, *pixels = &axes[AXIS_PIXEL], *voxels = &axes[AXIS_VOXEL];
    int64_t rectangle = axes[AXIS_ROW].distinct * axes[AXIS_COLUMN].distinct;
    int64_t slices = axes[AXIS_DEPTH].distinct;
    bool by_pixel = is_tile(pixels, rectangle),
         by_voxel = is_tile(voxels, slices * pixels->distinct);
    const char *by_taps = name_by_taps(
        wrong, problem, by_pixel || by_voxel || voxels->distinct == slices * rectangle);
    by_voxel |= by_taps != NULL;
    const bool named[AXIS_COUNT] = {[AXIS_OUTER] = true,
                                    [AXIS_CHANNEL] = true,
                                    [AXIS_DEPTH] = !by_voxel,
                                    [AXIS_ROW] = !by_voxel && !by_pixel,
                                    [AXIS_COLUMN] = !by_voxel && !by_pixel,
                                    [AXIS_PIXEL] = !by_voxel && by_pixel,
                                    [AXIS_VOXEL] = by_voxel};
    double region = 1,
           elements = (double)(axes[AXIS_OUTER].size * axes[AXIS_CHANNEL].size * voxels->size);
    int phrases = 0;
    *text = '\0';
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        if (!named[axis])
            continue;
        short_text phrase = axis == AXIS_VOXEL && by_taps
                                ? text_short("%s", by_taps)
                                : name_marks(words.axes[axis], axis, &axes[axis]);
        if (*phrase.text)
            text_append(text, size, "%s%s", *text ? " and " : "only ", phrase.text);
        phrases += *phrase.text != '\0';
        region *= (double)(*phrase.text ? axes[axis].distinct : axes[axis].size);
    }
    if (is_one_stretch_of_memory(wrong) && (phrases > 2 || (double)wrong->count < region))
        text_set(text, size, "only elements %" PRId64 " to %" PRId64 " of the buffer%s",
                 wrong->first[0].offset, wrong->last_offset,
                 wrong->last_offset == wrong->stored_count - 1 ? ", the last" : "");
    else if (!*text || fits_by_chance((double)wrong->count, region, elements))
        text_set(text, size, (double)wrong->count > elements / 2 ? "everywhere" : "scattered");
}
