#include "check/mismatch.h"

#include "base/alloc.h"
#include "base/numbers.h"
#include "tensor/poison.h"

#include <stdlib.h>

enum { LONGEST_MARKED_AXIS = 1 << 24 };

/* bf16 inputs and sums, the coarsest arithmetic in use, stay under this fraction of S. */
static const double SMALL_FRACTION = 0x1p-6;

typedef struct {
    mismatch **wrong;
    const expected_output *expected;
    const tensor *output;
    const error_bound *bound;
    int64_t *plane_counts; /* NULL when drawing the map */
} scan;

static mismatch *create_if_needed(mismatch **wrong, const tensor *output)
{
    if (*wrong)
        return *wrong;
    *wrong = alloc_zeroed(1, sizeof **wrong);
    (*wrong)->stored_count = (int64_t)(tensor_bytes(output) / convrig_type_size(output->type));
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        int64_t size = axis == AXIS_PIXEL ? output->dims[2] * output->dims[3] : output->dims[axis];
        (*wrong)->axes[axis] = (axis_marks){
            size, size, -1, 0, size <= LONGEST_MARKED_AXIS ? alloc_zeroed((size_t)size, 1) : NULL};
    }
    return *wrong;
}

void mismatch_free(mismatch *wrong)
{
    for (int axis = 0; wrong && axis < AXIS_COUNT; axis++)
        free(wrong->axes[axis].marks);
    free(wrong);
}

static void mark(axis_marks *axis, int64_t index)
{
    axis->lowest = min64(axis->lowest, index);
    axis->highest = max64(axis->highest, index);
    if (axis->marks) {
        axis->distinct += !axis->marks[index];
        axis->marks[index] = 1;
    } else {
        axis->distinct = axis->highest - axis->lowest + 1;
    }
}

static wrong_element element_at(const tensor *output, const pixel_run *run, int64_t i, float got)
{
    const int64_t *dims = output->dims, pixel = run->pixel + i;
    return (wrong_element){.at = {run->outer, run->channel, pixel / dims[3], pixel % dims[3]},
                           .offset = tensor_offset(output, run->outer, run->channel, pixel),
                           .got = got};
}

static void keep_if_early(mismatch *wrong, wrong_element element)
{
    for (int i = 0; i < wrong->first_count; i++) {
        if (element.offset < wrong->first[i].offset) {
            wrong_element later = wrong->first[i];
            wrong->first[i] = element;
            element = later;
        }
    }
    if (wrong->first_count < FIRST_FEW)
        wrong->first[wrong->first_count++] = element;
}

static bool sees_padding(const conv_axis *axis, int64_t output)
{
    int64_t first = output * axis->stride - axis->pad_before;
    return first < 0 || first + (axis->filter - 1) * axis->dilation >= axis->input;
}

/* An output that sees padding, or an element of a gradient whose sum has no terms. */
static bool is_at_border(const conv_problem *problem, int64_t p, int64_t q, double scale)
{
    if (problem_output(problem) != TENSOR_Y)
        return scale == 0;
    return sees_padding(&problem->height, p) || sees_padding(&problem->width, q);
}

static void count_relu_signs(int64_t *signs, error_bound bound, float got, double y, double bias,
                             double scale, double peak)
{
    bound.activation = activation_of(0);
    signs[SIGN_UNWRITTEN] += is_positive_poison(got, bound.type) && y < got / 2;
    signs[SIGN_NO_RELU] += got < 0 && bound_ratio(&bound, got, y, bias, scale, peak) <= 1;
    signs[SIGN_EARLY_RELU] +=
        bias && bound_ratio(&bound, got, fmax(y, bias), bias, scale, peak) <= 1;
}

static void count_signs(int64_t *signs, const error_bound *bound, float got, double y, double bias,
                        double scale, double peak)
{
    bool untouched;
    poison_kind poison = poison_in(got, &untouched);
    signs[SIGN_UNWRITTEN] += poison == POISON_OUTPUT && untouched;
    signs[SIGN_OLD_OUTPUT] += poison == POISON_OUTPUT && !untouched;
    signs[SIGN_SLACK] += poison == POISON_SLACK;
    signs[SIGN_WORKSPACE] += poison == POISON_WORKSPACE;
    signs[SIGN_NAN] += isnan(got) != 0;

    if (bound->activation == activation_of(CONVRIG_RELU))
        count_relu_signs(signs, *bound, got, y, bias, scale, peak);

    type_limits limits = limits_of(bound->type);
    double difference = fabs(got - bound->activation->apply(y)),
           smallest_normal = ldexp(limits.smallest, limits.precision - 1);
    double spacing = ldexp(limits.roundoff, 1 + ilogb(fmax(fabs(y), smallest_normal)));
    /* A result that the type holds exactly needs no rounding, so it cannot be rounded wrongly. */
    bool rounded = round_to(bound->type, (float)y) != y,
         neighbour = rounded && difference < spacing;
    signs[SIGN_SATURATED] += fabsf(got) == limits.largest && fabs(y) > limits.largest;
    signs[SIGN_FLUSHED] += got == 0 && y != 0 && fabs(y) < smallest_normal;
    signs[SIGN_TIE] += rounded && difference == spacing / 2;
    signs[SIGN_TOWARD_ZERO] += neighbour && fabsf(got) < fabs(y);
    signs[SIGN_NEIGHBOUR] += neighbour;

    for (const uint64_t *type = (uint64_t[]){CONVRIG_F16, CONVRIG_BF16, 0}; *type && !bound->exact;
         type++) {
        double narrow_bias = round_to(*type, (float)bias);
        if (bound_ratio(bound, got, y - bias + narrow_bias, narrow_bias, scale, peak) <= 1) {
            signs[SIGN_BIAS_ROUNDING]++;
            break;
        }
    }
    signs[SIGN_NO_BIAS] += bias && bound_ratio(bound, got, y - bias, 0, scale, peak) <= 1;
    signs[SIGN_DOUBLE_BIAS] += bias && bound_ratio(bound, got, y + bias, bias, scale, peak) <= 1;
    signs[SIGN_BIAS_ONLY] += bias && got == bias;
    signs[SIGN_CLAMPED] += got == 0 && y < 0;
    signs[SIGN_ZERO] += got == 0;
    signs[SIGN_NEGATED] += bound_ratio(bound, -got, y, bias, scale, peak) <= 1;
    signs[SIGN_INFINITE] += isinf(got) != 0;
    signs[SIGN_SMALL] += difference <= SMALL_FRACTION * scale;
}

/* Several pixels may fall in one cell. */
static char *map_cell(mismatch *wrong, const tensor *output, int64_t row, int64_t column)
{
    return &wrong->map[row * wrong->map_rows / output->dims[2]]
                      [column * wrong->map_columns / output->dims[3]];
}

static void scan_run(void *context, const pixel_run *run)
{
    const scan *self = context;
    const expected_output *expected = self->expected;
    const error_bound *bound = self->bound;
    const box *part = &expected->part;
    int64_t plane = (run->outer - part->start[0]) * part->size[1] + run->channel - part->start[1];
    int64_t pixels = part->size[2] * part->size[3];
    int64_t first = plane * pixels + run->in_box % pixels;
    double bias = expected_bias(expected, run->channel);
    double peak = expected_peak(expected, run->outer, run->channel);
    float got[RUN_LENGTH];
    tensor_read_run(self->output, run, got);

    mismatch *wrong = *self->wrong;
    for (int64_t i = 0; i < run->length; i++) {
        double y = expected->sums.y[first + i], scale = expected->sums.scale[first + i];
        if (bound_ratio(bound, got[i], y, bias, scale, peak) <= 1)
            continue;
        wrong_element element = element_at(self->output, run, i, got[i]);
        if (!self->plane_counts) {
            char *cell = map_cell(wrong, self->output, element.at[2], element.at[3]);
            *cell = isnan(got[i]) || *cell == 'N' ? 'N' : 'x';
            continue;
        }
        element.expected =
            bound->activation->apply(bound->exact ? round_to(bound->type, (float)y) : y);
        element.bound = bound->exact ? 0 : bound_at(bound, y, bias, scale, peak);
        wrong->count++;
        self->plane_counts[plane]++;
        keep_if_early(wrong, element);
        wrong->last_offset = max64(wrong->last_offset, element.offset);
        for (int axis = 0; axis < AXIS_COUNT; axis++)
            mark(&wrong->axes[axis], axis == AXIS_PIXEL ? run->pixel + i : element.at[axis]);
        count_signs(wrong->signs, bound, got[i], y, bias, scale, peak);
        wrong->signs[SIGN_AT_BORDER] +=
            is_at_border(expected->problem, element.at[2], element.at[3], scale);
    }
}

/* Parts of the plane that lie in other tiles stay blank. */
static void draw_plane(scan self, const box *plane)
{
    mismatch *wrong = *self.wrong;
    const int64_t *dims = self.output->dims;
    wrong->map_outer = plane->start[0];
    wrong->map_channel = plane->start[1];
    wrong->map_rows = (int)min64(dims[2], MAP_ROWS);
    wrong->map_columns = (int)min64(dims[3], MAP_COLUMNS);
    memset(wrong->map, 0, sizeof wrong->map);
    for (int row = 0; row < wrong->map_rows; row++)
        memset(wrong->map[row], ' ', (size_t)wrong->map_columns);
    for (int64_t p = plane->start[2]; p < plane->start[2] + plane->size[2]; p++)
        for (int64_t q = plane->start[3]; q < plane->start[3] + plane->size[3]; q++)
            *map_cell(wrong, self.output, p, q) = '.';
    self.plane_counts = NULL;
    tensor_visit(self.output, plane, 1, scan_run, &self);
}

void mismatch_add_tile(mismatch **wrong, const expected_output *expected, const tensor *output,
                       const error_bound *bound)
{
    box part = expected->part;
    int64_t planes = part.size[0] * part.size[1], worst = 0;
    scan self = {wrong, expected, output, bound, alloc_zeroed((size_t)planes, sizeof(int64_t))};
    mismatch *found = create_if_needed(wrong, output);
    tensor_visit(output, &part, 1, scan_run, &self);
    for (int64_t plane = 0; plane < planes; plane++)
        worst = self.plane_counts[plane] > self.plane_counts[worst] ? plane : worst;
    if (self.plane_counts[worst] > found->map_wrong) {
        found->map_wrong = self.plane_counts[worst];
        part.start[0] += worst / part.size[1];
        part.start[1] += worst % part.size[1];
        part.size[0] = part.size[1] = 1;
        draw_plane(self, &part);
    }
    free(self.plane_counts);
}

static void scan_pad_run(void *context, const pixel_run *run)
{
    const scan *self = context;
    float got[RUN_LENGTH];
    tensor_read_run(self->output, run, got);
    for (int64_t i = 0; i < run->length; i++) {
        if (got[i] == 0)
            continue;
        mismatch *wrong = create_if_needed(self->wrong, self->output);
        bool untouched;
        wrong->pad_count++;
        wrong->pad_unwritten += poison_in(got[i], &untouched) == POISON_OUTPUT && untouched;
        if (!wrong->count)
            keep_if_early(wrong, element_at(self->output, run, i, got[i]));
    }
}

bool mismatch_add_pad_lanes(mismatch **wrong, const tensor *output)
{
    box pads[2];
    tensor_pad_boxes(output, pads);
    for (int i = 0; i < 2; i++)
        tensor_visit(output, &pads[i], 1, scan_pad_run, &(scan){.wrong = wrong, .output = output});
    return *wrong && (*wrong)->pad_count;
}
