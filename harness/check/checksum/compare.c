#include "check/checksum/compare.h"

#include "base/interrupt.h"

#include <math.h>
#include <stdlib.h>

/* Of the reference's budget. Its own tile may be in memory at the same time. */
static const double SHARE_OF_BUDGET = 0.125;

typedef struct {
    const projection *by;
    const expected_output *expected;
    tile_grid grid;
    /* These lie in one allocation of the grid's bytes, which count two arrays for the output. */
    double *wanted, *spare, *inputs;
} tile_work;

static void project_input(const tile_work *self, tensor_id id, const tensor *input, const box *part,
                          double *plain)
{
    project_box(self->by, &(projection_source){id, input}, part, plain, self->expected->threads);
}

/* The bias is projected as if each image had its own copy. */
static void start_from_bias(const tile_work *self, const box *part)
{
    tensor bias = self->expected->inputs[TENSOR_BIAS];
    bias.strides[0] = (axis_stride){0};
    box planes = {{part->start[0], part->start[1]}, {part->size[0], part->size[1], 1, 1, 1}};
    project_input(self, TENSOR_BIAS, &bias, &planes, self->spare);
    int64_t pixels = box_plane_pixels(part);
    for (int64_t plane = 0; plane < box_planes(part); plane++)
        for (int64_t i = 0; i < pixels; i++)
            self->wanted[plane * pixels + i] = self->spare[plane];
}

static bool add_split(const tile_work *self, sub_problem split)
{
    const expected_output *expected = self->expected;
    const direction_roles *roles = problem_roles(&split.problem);
    const double *arrays[TENSOR_COUNT] = {0};
    double *next = self->inputs;
    for (int i = 0; i < 2; i++) {
        tensor_id id = i ? roles->filter : roles->data;
        project_input(self, id, &expected->inputs[id], &split.boxes[id], next);
        arrays[id] = next;
        next += box_elements(&split.boxes[id]);
    }
    split.problem.bias = 0;
    reference_inputs in = as_reference_inputs(arrays);
    /* With so few filters, gathering the data takes most of the time. */
    int threads = expected_threads(expected, 8 * problem_flops(&split.problem));
    if (interrupt_requested() ||
        !fast_reference.convolve(NULL, &split.problem, &in, self->spare, threads, &(error){0}))
        return false;
    for (int64_t i = 0, count = box_elements(&split.boxes[roles->output]); i < count; i++)
        self->wanted[i] += self->spare[i];
    return true;
}

static bool expect_tile(tile_work *self, int64_t index, const box *part)
{
    self->spare = self->wanted + box_elements(part);
    self->inputs = self->spare + box_elements(part);
    if (self->by->problem->bias)
        start_from_bias(self, part);
    else
        memset(self->wanted, 0, (size_t)box_elements(part) * sizeof *self->wanted);
    bool ok = true;
    for (int64_t split = 0; ok && split < self->grid.splits; split++)
        ok = add_split(self, tile_at(&self->by->projected, &self->grid, index, split));
    return ok;
}

/* A NaN or an infinity among the outputs reaches its checksum, and agrees with nothing. */
static bool tile_agrees(const tile_work *self, const box *part, const summed_output *output)
{
    bool agrees =
        project_box(self->by, &output->source, part, self->spare, self->expected->threads);
    for (int64_t i = 0, count = box_elements(part); agrees && i < count; i++)
        agrees = fabs(self->spare[i] - self->wanted[i]) <= output->tolerance;
    return agrees;
}

bool checksums_agree(const projection *by, const expected_output *expected,
                     const summed_output *outputs, size_t count, double *reading_seconds)
{
    const conv_problem *problem = &by->projected;
    tile_work work = {by, expected, tile_grid_for(problem, SHARE_OF_BUDGET * expected->budget)};
    work.wanted = malloc((size_t)ceil(work.grid.bytes));
    bool agree = work.wanted != NULL;
    for (int64_t index = 0; agree && index < work.grid.total; index++) {
        box part = tile_at(problem, &work.grid, index, 0).boxes[problem_output(problem)];
        agree = expect_tile(&work, index, &part);
        *reading_seconds -= clock_seconds();
        for (size_t i = 0; agree && i < count; i++)
            agree = tile_agrees(&work, &part, &outputs[i]);
        *reading_seconds += clock_seconds();
    }
    free(work.wanted);
    return agree;
}
