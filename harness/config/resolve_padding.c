/* Padding from numbers, from a mode, or from the size that a transposed output is to have. */
#include "config/resolver.h"

#include "base/numbers.h"

typedef struct {
    int64_t sides[2 * SPATIAL_AXES];
} pads;

static bool any_padding(const pads *self)
{
    return memcmp(self, &(pads){0}, sizeof *self) != 0;
}

static bool check_rank_of_pads(const resolver *self)
{
    int length = list_length(self, KEY_PAD);
    bool onnx = spelled_as(self, KEY_PAD, "pads");
    if (self->axes == 2 && onnx && length == 2)
        return fail_at_key(
            self, KEY_PAD,
            "pads has two numbers, as for 1D; in 2D it is [top, left, bottom, right]");
    int axes = onnx || length > SPATIAL_AXES ? length / 2 : length;
    return length < 2 || (axes == SPATIAL_AXES) == (self->axes == SPATIAL_AXES) ||
           wrong_rank(self, KEY_PAD, axes);
}

static bool stated_pads(const resolver *self, pads *stated)
{
    enum { FRONT, BACK, TOP, BOTTOM, LEFT };
    int64_t *side = memcpy(stated->sides, self->given->pad, sizeof stated->sides);
    if (!check_rank_of_pads(self))
        return false;
    bool named = is_set(self, KEY_PAD) && self->spec->source[KEY_PAD].value->kind == NODE_MAPPING;
    if (side[FRONT] == NO_DEPTH)
        side[FRONT] = side[BACK] = 0;
    if (named && self->axes < SPATIAL_AXES && (side[FRONT] || side[BACK]))
        return wrong_rank(self, KEY_PAD, SPATIAL_AXES);
    bool pads_height = named || list_length(self, KEY_PAD) == 4
                           ? side[TOP] || side[BOTTOM]
                           : !spelled_as(self, KEY_PAD, "pads") && side[TOP] != side[LEFT];
    if (self->axes == 1 && pads_height)
        return fail_at_key(self, KEY_PAD,
                           "the input is 1D, so %s must be one number, or {left: L, right: R}",
                           spelled(self, KEY_PAD));
    memset(side, 0, 2 * (size_t)first_axis(self) * sizeof *side);
    return true;
}

/* Of a transposed axis with no pads, but with its output padding. False on overflow. */
static bool uncropped_size(const conv_axis *axis, int64_t *size)
{
    int64_t taps;
    return !__builtin_mul_overflow(axis->input - 1, axis->stride, size) &&
           !__builtin_mul_overflow(axis->filter - 1, axis->dilation, &taps) &&
           !__builtin_add_overflow(*size, taps, size) &&
           !__builtin_add_overflow(*size, 1 + axis->output_padding, size);
}

/* Negative where a transposed output needs more output padding. False on overflow. */
static bool same_total(const conv_problem *problem, const conv_axis *axis, int64_t *total)
{
    if (!problem->transposed)
        return problem_same_padding(axis->input, axis->filter, axis->stride, axis->dilation, total);
    conv_axis one_input = *axis;
    one_input.input = 1;
    return uncropped_size(&one_input, total) &&
           !__builtin_sub_overflow(*total, axis->stride, total);
}

static void split_total(int64_t total, bool odd_cell_last, int64_t sides[2])
{
    sides[0] = odd_cell_last ? total / 2 : total - total / 2;
    sides[1] = total - sides[0];
}

static bool pads_of_mode(const resolver *self, conv_problem *problem, uint64_t mode, pads *found)
{
    *found = (pads){0};
    for (size_t i = (size_t)first_axis(self); mode >= PAD_SAME && i < SPATIAL_AXES; i++) {
        int64_t total;
        if (!same_total(problem, &problem->axes[i], &total))
            return fail_at_key(self, KEY_FILTER, "the dilated filter's size overflows 64 bits");
        if (total - total / 2 > CONFIG_LARGEST_STEP)
            return fail_at_key(self, KEY_FILTER,
                               "the padding that `same` needs is over %d, which is the limit",
                               CONFIG_LARGEST_STEP);
        problem->axes[i].output_padding -= min64(total, 0);
        split_total(max64(total, 0), mode == PAD_SAME, &found->sides[2 * i]);
    }
    return true;
}

/* The mode that the case has in the end, or PAD_GIVEN. */
static uint64_t mode_in_force(const resolver *self)
{
    uint64_t word = self->given->padding, mode = self->given->pad_mode;
    int precedence = level(self, KEY_PAD_MODE) - level(self, KEY_PAD);
    return precedence > 0 || (precedence == 0 && mode != PAD_GIVEN) ? mode : word;
}

static bool resolve_pads(const resolver *self, conv_problem *problem, pads *found)
{
    uint64_t word = self->given->padding, mode = self->given->pad_mode;
    int mode_precedence = level(self, KEY_PAD_MODE) - level(self, KEY_PAD);
    if (mode_precedence > 0 && (mode != PAD_GIVEN || word != PAD_GIVEN))
        return pads_of_mode(self, problem, mode, found);
    if (!(word == PAD_GIVEN ? stated_pads(self, found) : pads_of_mode(self, problem, word, found)))
        return false;
    if (mode_precedence != 0 || mode == word)
        return true;
    if (mode == PAD_GIVEN)
        return word == PAD_VALID || disagree(self, KEY_PAD, KEY_PAD_MODE);
    /* MindSpore and ONNX write zeros beside a mode, to mean that there are no numbers. */
    pads stated = *found;
    return pads_of_mode(self, problem, mode, found) &&
           ((word == PAD_GIVEN &&
             (!any_padding(&stated) || !memcmp(&stated, found, sizeof stated))) ||
            disagree(self, KEY_PAD, KEY_PAD_MODE));
}

/* With no output_padding, Keras makes room for the whole of the last stride. With one, its `same`
 * pads each side by half the filter, whatever size that gives. */
static void follow_keras(const resolver *self, const conv_problem *stated, conv_problem *problem,
                         pads *found)
{
    const node *output_padding = self->spec->source[KEY_OUTPUT_PADDING].value;
    bool inferred = !output_padding || node_is_none(output_padding);
    for (size_t i = (size_t)first_axis(self); i < SPATIAL_AXES; i++) {
        conv_axis *axis = &problem->axes[i];
        int64_t excess = 0;
        if (inferred && !any_padding(found) && same_total(problem, &stated->axes[i], &excess))
            axis->output_padding = max64(-excess, 0);
        if (!inferred && mode_in_force(self) == PAD_SAME) {
            axis->output_padding = stated->axes[i].output_padding;
            found->sides[2 * i] = found->sides[2 * i + 1] = axis_reach(axis) / 2;
        }
    }
}

/* PyTorch's output_size sets the output padding. ONNX's and TensorFlow's output_shape sets the
 * pads, unless they are given. */
static bool fit_output_size(const resolver *self, const conv_problem *stated, conv_problem *problem,
                            pads *found)
{
    const spec_shape *shape = &self->given->output_size;
    const char *name = spelled(self, KEY_OUTPUT_SIZE);
    if (!problem->transposed)
        return fail_at_key(self, KEY_OUTPUT_SIZE,
                           "%s is for a transposed convolution; add `transposed: true`", name);
    if (shape->axes != self->axes && shape->axes != self->axes + 2)
        return fail_at_key(self, KEY_OUTPUT_SIZE,
                           "%s must have %d or %d sizes, since the input is %dD", name, self->axes,
                           self->axes + 2, self->axes);
    const int64_t *sizes = shape->sizes + (shape->axes == self->axes    ? 0
                                           : self->given->channels_last ? 1
                                                                        : 2);
    bool keeps_pads = spelled_as(self, KEY_OUTPUT_SIZE, "output_size") ||
                      (mode_in_force(self) == PAD_GIVEN && any_padding(found));
    for (size_t i = (size_t)first_axis(self); i < SPATIAL_AXES; i++, sizes++) {
        conv_axis *axis = &problem->axes[i];
        int64_t total, *sides = &found->sides[2 * i];
        axis->output_padding = keeps_pads ? 0 : stated->axes[i].output_padding;
        if (*sizes < 1 || !uncropped_size(axis, &total) || (total -= *sizes) > CONFIG_LARGEST_STEP)
            return fail_at_key(self, KEY_OUTPUT_SIZE, "%s is out of this convolution's reach",
                               name);
        if (!keeps_pads)
            split_total(max64(total, 0), mode_in_force(self) == PAD_SAME, sides);
        int64_t least = *sizes + total - sides[0] - sides[1] - axis->output_padding;
        int64_t most = least + max64(axis->stride, axis->dilation) - 1;
        if (*sizes < least || *sizes > most)
            return fail_at_key(self, KEY_OUTPUT_SIZE,
                               "%s asks for %" PRId64 ", but these sizes give from %" PRId64
                               " to %" PRId64,
                               name, *sizes, least, most);
        axis->output_padding = *sizes - least;
    }
    return true;
}

bool resolve_padding(const resolver *self, conv_problem *problem)
{
    const conv_problem stated = *problem;
    pads found;
    if (!resolve_pads(self, problem, &found))
        return false;
    if (problem->transposed && spelled_as(self, KEY_OUT_CHANNELS, "filters"))
        follow_keras(self, &stated, problem, &found);
    if (self->given->output_size.axes && !fit_output_size(self, &stated, problem, &found))
        return false;
    for (size_t i = 0; i < SPATIAL_AXES; i++) {
        problem->axes[i].pad_before = found.sides[2 * i];
        problem->axes[i].pad_after = found.sides[2 * i + 1];
    }
    return true;
}
