#include "check/misreadings.h"

#include "base/alloc.h"

#include <stdlib.h>

/* Fewer wrong elements may fit by chance. */
enum { FEWEST_WRONG = 3, MOST_WEIGHT_BYTES = 64 * MIB };

typedef struct {
    conv_problem problem;
    tensor tensors[TENSOR_COUNT];
    void *copy; /* of one tensor's data; to be freed */
} reading;

/* These keep every tensor's sizes. */

static void stride_of_height(reading *it)
{
    it->problem.depth.stride = it->problem.height.stride;
}

static void dilation_of_height(reading *it)
{
    it->problem.depth.dilation = it->problem.height.dilation;
}

static void pad_of_top(reading *it)
{
    it->problem.depth.pad_before = it->problem.height.pad_before;
}

static void window_of_height(reading *it)
{
    stride_of_height(it);
    dilation_of_height(it);
    pad_of_top(it);
}

static void window_of_depth(reading *it)
{
    it->problem.height.stride = it->problem.depth.stride;
    it->problem.height.dilation = it->problem.depth.dilation;
    it->problem.height.pad_before = it->problem.depth.pad_before;
}

static void pad_of_back(reading *it)
{
    it->problem.depth.pad_before = it->problem.depth.pad_after;
}

static void trailing_pads_first(reading *it)
{
    for (int i = 0; i < SPATIAL_AXES; i++)
        it->problem.axes[i].pad_before = it->problem.axes[i].pad_after;
}

static void output_padding_first(reading *it)
{
    for (int i = 0; i < SPATIAL_AXES; i++)
        it->problem.axes[i].pad_before -= it->problem.axes[i].output_padding;
}

static void no_pads(reading *it)
{
    for (int i = 0; i < SPATIAL_AXES; i++)
        it->problem.axes[i].pad_before = 0;
}

static void no_dilation(reading *it)
{
    for (int i = 0; i < SPATIAL_AXES; i++)
        it->problem.axes[i].dilation = 1;
}

/* Only the blocked layout has it the other way, so the others stay as they are. */
static void put_depth_within_blocks(tensor *t)
{
    int64_t slice = t->dims[AXIS_ROW] * t->dims[AXIS_COLUMN] * t->pixel_stride;
    if (t->slice_stride == slice)
        return;
    t->slice_stride = slice;
    t->strides[AXIS_CHANNEL].block = t->dims[AXIS_DEPTH] * slice;
}

static void weights_depth_within_blocks(reading *it)
{
    put_depth_within_blocks(&it->tensors[TENSOR_W]);
}

static void depth_within_blocks(reading *it)
{
    put_depth_within_blocks(&it->tensors[TENSOR_X]);
    put_depth_within_blocks(&it->tensors[TENSOR_Y]);
}

static void all_depths_within_blocks(reading *it)
{
    depth_within_blocks(it);
    weights_depth_within_blocks(it);
}

static void first_scale(reading *it)
{
    it->tensors[TENSOR_SCALE].strides[AXIS_CHANNEL] = (axis_stride){0};
}

static void scales_of_first_block(reading *it)
{
    it->tensors[TENSOR_SCALE].strides[AXIS_CHANNEL] = (axis_stride){0, 1, 4};
}

static void scales_of_first_group(reading *it)
{
    tensor *scales = &it->tensors[TENSOR_SCALE];
    float *copy = it->copy = alloc_zeroed(tensor_bytes(scales), 1);
    for (int64_t k = 0; k < it->problem.k; k++)
        copy[k] = ((const float *)scales->data)[k % problem_size(&it->problem, DIM_FILTERS)];
    scales->data = copy;
}

static void residual_of_first_image(reading *it)
{
    it->tensors[TENSOR_RESIDUAL].strides[AXIS_OUTER] = (axis_stride){0};
}

static void default_alpha(reading *it)
{
    it->problem.alpha = DEFAULT_ALPHA;
}

static void no_input_zero_point(reading *it)
{
    it->problem.zero_point_input = 0;
}

static void input_of_other_sign(reading *it)
{
    tensor *x = &it->tensors[TENSOR_X];
    x->type ^= x->type & INTEGER_TYPES ? CONVRIG_S8 | CONVRIG_U8 : 0;
}

/* The kernel sums x * w, and takes the zero point times all the weights off in its bias. */
static void padding_of_zeros(reading *it)
{
    const tensor *w = &it->tensors[TENSOR_W], given = it->tensors[TENSOR_BIAS];
    conv_problem *problem = &it->problem;
    tensor *bias = &it->tensors[TENSOR_BIAS];
    *bias = tensor_describe(problem, TENSOR_BIAS, CONVRIG_NCHW);
    int32_t *sums = bias->data = it->copy = alloc_zeroed(tensor_bytes(bias), 1);
    if (problem->bias)
        memcpy(sums, given.data, tensor_bytes(bias));
    for (int64_t plane = 0; plane < w->dims[AXIS_OUTER] * w->dims[AXIS_CHANNEL]; plane++) {
        int64_t outer = plane / w->dims[AXIS_CHANNEL], channel = plane % w->dims[AXIS_CHANNEL];
        int64_t at[DIM_COUNT], of_bias[2];
        tensor_plane_indices(problem, TENSOR_W, outer, channel, at);
        tensor_plane_at(problem, TENSOR_BIAS, at, of_bias);
        double total = 0;
        for (int64_t tap = 0; tap < tensor_plane_pixels(w); tap++)
            total += convrig_load_any(w->type, w->data, tensor_offset(w, outer, channel, tap));
        convrig_store_any(bias->type, sums, of_bias[1],
                          sums[of_bias[1]] - problem->zero_point_input * total);
    }
    problem->bias = 1;
    problem->zero_point_input = 0;
}

/* These say where the kernel looks for the weight at a logical position, which they may change. */

static int64_t reversed_depth(const conv_problem *problem, const tensor *w, int64_t *at)
{
    at[AXIS_DEPTH] = problem->depth.filter - 1 - at[AXIS_DEPTH];
    return tensor_offset_at(w, at);
}

static int64_t reversed_slices(const conv_problem *problem, const tensor *w, int64_t *at)
{
    at[AXIS_ROW] = problem->height.filter - 1 - at[AXIS_ROW];
    at[AXIS_COLUMN] = problem->width.filter - 1 - at[AXIS_COLUMN];
    return tensor_offset_at(w, at);
}

static int64_t reversed(const conv_problem *problem, const tensor *w, int64_t *at)
{
    reversed_depth(problem, w, at);
    return reversed_slices(problem, w, at);
}

static int64_t groups_innermost(const conv_problem *problem, const tensor *w, int64_t *at)
{
    int64_t each = w->dims[AXIS_OUTER] / problem->groups;
    at[AXIS_OUTER] = at[AXIS_OUTER] % each * problem->groups + at[AXIS_OUTER] / each;
    return tensor_offset_at(w, at);
}

static convrig_layout layout_of_weights(const conv_problem *problem, const tensor *w)
{
    convrig_layout layout = 0;
    while (layout + 1 < LAYOUT_COUNT &&
           tensor_describe(problem, TENSOR_W, layout).pixel_stride != w->pixel_stride)
        layout++;
    return layout;
}

static int64_t filters_outermost(const conv_problem *problem, const tensor *w, int64_t *at)
{
    conv_problem plain = *problem;
    plain.transposed = 0;
    tensor misread = tensor_describe(&plain, TENSOR_W, layout_of_weights(problem, w));
    int64_t indices[DIM_COUNT];
    tensor_plane_indices(problem, TENSOR_W, at[AXIS_OUTER], at[AXIS_CHANNEL], indices);
    tensor_plane_at(&plain, TENSOR_W, indices, at);
    return tensor_offset_at(&misread, at);
}

typedef struct {
    const char *words;
    uint64_t needs; /* of the problems that it is tried on */
    void (*change)(reading *it);
    int64_t (*find_weight)(const conv_problem *problem, const tensor *w, int64_t *at);
} misreading;

/* The first that fits is taken. None is tried on a plain 2D case, whose causes users' lists of
 * known failures match by their words. */
static const misreading misreadings[] = {
    {"the filter reversed, as when it is not flipped", CONVRIG_TRANSPOSED, .find_weight = reversed},
    {"the filter reversed", CONVRIG_3D, .find_weight = reversed},
    {"the filter reversed along the depth", CONVRIG_3D, .find_weight = reversed_depth},
    {"the filter reversed but for its depth", CONVRIG_3D, .find_weight = reversed_slices},
    {"the filter read as [K, C/groups], not [C, K/groups]", CONVRIG_TRANSPOSED,
     .find_weight = filters_outermost},
    {"the filter read as [C/groups, K], not [C, K/groups]", CONVRIG_TRANSPOSED | CONVRIG_GROUPS,
     .find_weight = groups_innermost},
    {"the weights read as [Cg1][T][R][S], not [T][Cg1][R][S]", CONVRIG_3D,
     weights_depth_within_blocks},
    {"the layout taken as [N][C1][D], not [N][D][C1]", CONVRIG_3D, depth_within_blocks},
    {"the depth taken to lie within the blocks of channels", CONVRIG_3D, all_depths_within_blocks},
    {"the output padding at the start of each axis, not at its end", CONVRIG_TRANSPOSED,
     output_padding_first},
    {"the height's stride used for the depth", CONVRIG_3D, stride_of_height},
    {"the height's dilation used for the depth", CONVRIG_3D, dilation_of_height},
    {"the back padding used for the front", CONVRIG_3D, pad_of_back},
    {"the top padding used for the front", CONVRIG_3D, pad_of_top},
    {"the height's stride, dilation and padding used for the depth", CONVRIG_3D, window_of_height},
    {"the depth's stride, dilation and padding used for the height", CONVRIG_3D, window_of_depth},
    {"each axis's trailing padding used at its start", CONVRIG_TRANSPOSED, trailing_pads_first},
    {"the padding ignored", CONVRIG_TRANSPOSED, no_pads},
    {"the dilation ignored", CONVRIG_TRANSPOSED, no_dilation},
    {"the first channel's scale used for all", CONVRIG_SCALE, first_scale},
    {"the scales of the first 16 channels used for every block", CONVRIG_SCALE,
     scales_of_first_block},
    {"the first group's scales used for every group", CONVRIG_SCALE | CONVRIG_GROUPS,
     scales_of_first_group},
    {"the first image's residual used for all", CONVRIG_RESIDUAL, residual_of_first_image},
    {"an alpha of 0.01", CONVRIG_LEAKY_RELU, default_alpha},
    {"the input's zero point ignored", CONVRIG_ZERO_POINTS, no_input_zero_point},
    {"a padding of 0, in place of the input's zero point", CONVRIG_ZERO_POINTS, padding_of_zeros},
    {"the input read as s8", CONVRIG_U8, input_of_other_sign},
    {"the input read as u8", CONVRIG_S8, input_of_other_sign},
};

/* Makes the weights a copy in the order that the kernel has them in. Its data is
 * NULL if the kernel would have read past their end. */
static void gather_weights(const misreading *how, reading *it)
{
    const tensor given = it->tensors[TENSOR_W];
    tensor *copy = &it->tensors[TENSOR_W];
    *copy = tensor_describe(&it->problem, TENSOR_W, CONVRIG_NCHW);
    it->copy = copy->data =
        tensor_bytes(copy) <= MOST_WEIGHT_BYTES ? malloc(tensor_bytes(copy)) : NULL;
    int64_t stored = (int64_t)(tensor_bytes(&given) / convrig_type_size(given.type));
    int64_t taps = tensor_plane_pixels(copy), channels = copy->dims[AXIS_CHANNEL];
    for (int64_t i = 0, count = problem_elements(&it->problem, TENSOR_W); copy->data && i < count;
         i++) {
        int64_t at[TENSOR_AXES];
        tensor_locate(copy, i / taps / channels, i / taps % channels, i % taps, at);
        int64_t offset = how->find_weight(&it->problem, &given, at);
        if (offset < stored)
            convrig_store_any(copy->type, copy->data, i,
                              convrig_load_any(given.type, given.data, offset));
        else
            copy->data = NULL;
    }
}

/* `part` is NULL for the whole output. */
static bool passes(verifier *self, const reading *it, const error_bound *bound, const box *part)
{
    judgement judged = {it->tensors[problem_output(&it->problem)], *bound};
    judged.bound.activation = problem_activation(&it->problem);
    judged.bound.exact &= judged.bound.activation.form <= CLAMPS;
    judged.bound.has_epilogue |= judged.bound.activation.form != CLAMPS_BELOW;
    expected_begin(&self->spot, fast_reference, &it->problem, it->tensors,
                   self->expected.values == ANY_VALUES ? ANY_VALUES : EXACT_VALUES);
    expected_restrict(&self->spot, part);
    bool passed =
        (part ? judge_tiles : judge_outputs)(&self->spot, &judged, 1, &(error){0}) && !judged.wrong;
    mismatch_free(judged.wrong);
    return passed;
}

static reading right_reading(const verifier *self, const judgement *judged)
{
    reading it = {*self->expected.problem};
    memcpy(it.tensors, self->expected.inputs, sizeof it.tensors);
    it.tensors[problem_output(&it.problem)] = judged->output;
    return it;
}

/* One wrong element rules out most, at little cost. */
static bool fits(verifier *self, reading it, const judgement *judged)
{
    box first = {.size = {1, 1, 1, 1, 1}};
    memcpy(first.start, judged->wrong->first[0].at, sizeof first.start);
    bool found = it.tensors[TENSOR_W].data && passes(self, &it, &judged->bound, &first) &&
                 passes(self, &it, &judged->bound, NULL);
    free(it.copy);
    return found;
}

static bool explain_by_activation(verifier *self, const judgement *judged, outcome *result)
{
    uint64_t own = self->expected.problem->activation;
    for (const named_value *other = activation_names + 1; own & ~CONVRIG_RELU && other->name;
         other++) {
        reading it = right_reading(self, judged);
        it.problem.activation = other->value;
        it.problem.alpha = DEFAULT_ALPHA;
        if (other->value == own || !fits(self, it, judged))
            continue;
        bool is_close = (own | other->value) == (CONVRIG_GELU | CONVRIG_GELU_TANH);
        outcome_set(result, STATUS_FAIL, is_close ? FAULT_PRECISION : FAULT_LOGIC,
                    "equals the result with %s in place of %s%s", other->name,
                    name_of(activation_names, own),
                    is_close ? ", which the math `approx` allows" : "");
        return true;
    }
    return false;
}

bool explain_by_misreading(verifier *self, const judgement *judged, outcome *result)
{
    const mismatch *wrong = judged->wrong;
    if (!wrong || wrong->count < FEWEST_WRONG || wrong->signs[SIGN_NAN])
        return false;
    for (const misreading *each = misreadings; each < misreadings + COUNT_OF(misreadings); each++) {
        if (each->needs & ~problem_needs(self->expected.problem))
            continue;
        reading it = right_reading(self, judged);
        if (each->change)
            each->change(&it);
        else
            gather_weights(each, &it);
        if (fits(self, it, judged)) {
            outcome_set(result, STATUS_FAIL, FAULT_LOGIC, "equals the result with %s", each->words);
            return true;
        }
    }
    return explain_by_activation(self, judged, result);
}
