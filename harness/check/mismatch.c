#include "check/mismatch.h"

#include "base/alloc.h"
#include "base/numbers.h"
#include "check/taps.h"

#include <stdlib.h>

enum { LONGEST_MARKED_AXIS = 1 << 24 };

typedef struct {
    mismatch **wrong;
    const expected_output *expected;
    const tensor *output;
    const error_bound *bound;
    int64_t *slice_counts; /* NULL when drawing the map */
} scan;

static mismatch *create_if_needed(mismatch **wrong, const tensor *output)
{
    if (*wrong)
        return *wrong;
    *wrong = alloc_zeroed(1, sizeof **wrong);
    (*wrong)->is_of_bytes = output->type & CONVRIG_8_BIT;
    (*wrong)->stored_count = (int64_t)(tensor_bytes(output) / convrig_type_size(output->type));
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        int64_t voxels = tensor_plane_pixels(output);
        int64_t size = axis == AXIS_VOXEL   ? voxels
                       : axis == AXIS_PIXEL ? voxels / output->dims[AXIS_DEPTH]
                                            : output->dims[axis];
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

static wrong_element element_at(const tensor *output, const pixel_run *run, int64_t i, double got)
{
    wrong_element element = {
        .offset = tensor_offset(output, run->outer, run->channel, run->pixel + i), .got = got};
    tensor_locate(output, run->outer, run->channel, run->pixel + i, element.at);
    return element;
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

/* An element whose window sees padding, or else whose sum has no terms. */
static bool is_at_border(const conv_problem *problem, const int64_t *at,
                         const expected_element *expected)
{
    tensor_id output = problem_output(problem);
    if (output == TENSOR_W || output == problem_padded_tensor(problem))
        return expected->magnitude == fabs(expected->bias) + fabs(expected->residual);
    return taps_see_padding(problem, at);
}

static void mark_position(mismatch *wrong, const int64_t *at, int64_t voxel)
{
    for (int axis = 0; axis < TENSOR_AXES; axis++)
        mark(&wrong->axes[axis], at[axis]);
    mark(&wrong->axes[AXIS_PIXEL], voxel % wrong->axes[AXIS_PIXEL].size);
    mark(&wrong->axes[AXIS_VOXEL], voxel);
}

/* Several pixels may fall in one cell. */
static char *map_cell(mismatch *wrong, const tensor *output, int64_t row, int64_t column)
{
    return &wrong->map[row * wrong->map_rows / output->dims[AXIS_ROW]]
                      [column * wrong->map_columns / output->dims[AXIS_COLUMN]];
}

static void scan_run(void *context, const pixel_run *run)
{
    const scan *self = context;
    const expected_output *expected = self->expected;
    const error_bound *bound = self->bound;
    const box *part = &expected->part;
    int64_t plane = (run->outer - part->start[0]) * part->size[1] + run->channel - part->start[1];
    int64_t pixels = box_plane_pixels(part), slice_pixels = pixels / part->size[AXIS_DEPTH];
    int64_t slice = plane * part->size[AXIS_DEPTH] +
                    run->pixel / (*self->wrong)->axes[AXIS_PIXEL].size - part->start[AXIS_DEPTH];
    int64_t first = slice * slice_pixels + run->in_box % slice_pixels;
    expected_element each =
        expected_at(expected, &(pixel_run){run->outer, run->channel, .in_box = first});
    float bits[RUN_LENGTH];
    double got[RUN_LENGTH];
    tensor_read_run(self->output, run, bits);
    tensor_read_run_exactly(self->output, run, got);

    mismatch *wrong = *self->wrong;
    for (int64_t i = 0; i < run->length; i++) {
        expected_move(expected, first + i, &each);
        if (bound_ratio(bound, got[i], &each) <= 1)
            continue;
        wrong_element element = element_at(self->output, run, i, got[i]);
        if (!self->slice_counts) {
            char *cell =
                map_cell(wrong, self->output, element.at[AXIS_ROW], element.at[AXIS_COLUMN]);
            *cell = isnan(got[i]) || *cell == 'N' ? 'N' : 'x';
            continue;
        }
        element.expected = bound_centre(bound, &each);
        element.bound = bound_width(bound, &each);
        wrong->count++;
        self->slice_counts[slice]++;
        keep_if_early(wrong, element);
        wrong->last_offset = max64(wrong->last_offset, element.offset);
        mark_position(wrong, element.at, run->pixel + i);
        signs_count(wrong->signs, expected->problem, bound, got[i], bits[i], &each);
        wrong->signs[SIGN_AT_BORDER] += is_at_border(expected->problem, element.at, &each);
        wrong->signs[SIGN_OVERLAP] += expected->problem->transposed &&
                                      problem_output(expected->problem) == TENSOR_Y &&
                                      taps_overlap(expected->problem, element.at);
    }
}

/* Parts of the slice that lie in other tiles stay blank. */
static void draw_slice(scan self, const box *slice)
{
    mismatch *wrong = *self.wrong;
    const int64_t *dims = self.output->dims, *start = slice->start, *size = slice->size;
    wrong->map_outer = start[AXIS_OUTER];
    wrong->map_channel = start[AXIS_CHANNEL];
    wrong->map_depth = start[AXIS_DEPTH];
    wrong->map_rows = (int)min64(dims[AXIS_ROW], MAP_ROWS);
    wrong->map_columns = (int)min64(dims[AXIS_COLUMN], MAP_COLUMNS);
    memset(wrong->map, 0, sizeof wrong->map);
    for (int row = 0; row < wrong->map_rows; row++)
        memset(wrong->map[row], ' ', (size_t)wrong->map_columns);
    for (int64_t p = start[AXIS_ROW]; p < start[AXIS_ROW] + size[AXIS_ROW]; p++)
        for (int64_t q = start[AXIS_COLUMN]; q < start[AXIS_COLUMN] + size[AXIS_COLUMN]; q++)
            *map_cell(wrong, self.output, p, q) = '.';
    self.slice_counts = NULL;
    tensor_visit(self.output, slice, 1, scan_run, &self);
}

void mismatch_add_tile(mismatch **wrong, const expected_output *expected, const tensor *output,
                       const error_bound *bound)
{
    box part = expected->part;
    int64_t slices = box_planes(&part) * part.size[AXIS_DEPTH], worst = 0;
    scan self = {wrong, expected, output, bound, alloc_zeroed((size_t)slices, sizeof(int64_t))};
    mismatch *found = create_if_needed(wrong, output);
    tensor_visit(output, &part, 1, scan_run, &self);
    for (int64_t slice = 0; slice < slices; slice++)
        worst = self.slice_counts[slice] > self.slice_counts[worst] ? slice : worst;
    if (self.slice_counts[worst] > found->map_wrong) {
        found->map_wrong = self.slice_counts[worst];
        for (int axis = AXIS_DEPTH; axis >= 0; axis--) {
            part.start[axis] += worst % part.size[axis];
            worst /= part.size[axis];
            part.size[axis] = 1;
        }
        draw_slice(self, &part);
    }
    free(self.slice_counts);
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
        double exactly =
            convrig_load_any(self->output->type, self->output->data,
                             tensor_offset(self->output, run->outer, run->channel, run->pixel + i));
        wrong->pad_count++;
        wrong->pad_unwritten += is_unwritten(exactly, got[i], self->output->type);
        if (!wrong->count)
            keep_if_early(wrong, element_at(self->output, run, i, exactly));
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
