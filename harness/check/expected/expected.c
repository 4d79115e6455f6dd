#include "check/expected/expected.h"

#include "base/interrupt.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { SHORTEST_PACKED_SUM = 32, FEWEST_PACKED_FILTERS = 12 };
enum { SMALLEST_PARALLEL_WORK = 1 << 25 };
enum { CORNERS = 1 << TENSOR_AXES, RANDOM_SAMPLES = 48 };

void expected_begin(expected_output *self, reference_method method, const conv_problem *problem,
                    const tensor inputs[TENSOR_COUNT], input_values values)
{
    self->method = method;
    self->problem = problem;
    memcpy(self->inputs, inputs, sizeof self->inputs);
    self->values = values;
    self->grid = tile_grid_for(problem, self->budget);
    self->seconds = 0;
    self->index = -1;
}

void expected_restrict(expected_output *self, const box *part)
{
    self->grid = tile_grid_for_box(self->problem, part, self->budget);
    self->index = -1;
}

void expected_free(expected_output *self)
{
    free(self->arena);
    self->arena = NULL;
    self->arena_bytes = 0;
    self->index = -1;
}

static bool reserve_arena(expected_output *self, error *err)
{
    if (self->grid.bytes <= (double)self->arena_bytes)
        return true;
    expected_free(self);
    /* Untouched pages cost nothing, and growing would mean faulting them all in again. */
    size_t bytes = round_up((size_t)fmax(self->grid.bytes, self->budget), 2 * MIB);
    self->arena = aligned_alloc(2 * MIB, bytes);
    if (!self->arena)
        return error_fail(err, "cannot allocate %s for the reference",
                          text_bytes((double)bytes).text);
    madvise(self->arena, bytes, MADV_HUGEPAGE);
    self->arena_bytes = bytes;
    return true;
}

double *expected_take(expected_output *self, int64_t count)
{
    self->used += (size_t)count;
    return self->arena + self->used - count;
}

int expected_threads(const expected_output *self, int64_t work)
{
    return work < SMALLEST_PARALLEL_WORK ? 1 : self->threads;
}

static expected_sums take_sums(expected_output *self)
{
    expected_sums sums;
    sums.y = expected_take(self, box_elements(&self->part));
    sums.magnitude = expected_take(self, box_elements(&self->part));
    sums.peaks = expected_take(self, box_planes(&self->part));
    return sums;
}

static bool packing_pays(const expected_output *self)
{
    const conv_problem *part = &self->current.problem;
    return self->values == SMALL_INTEGERS && self->method.convolve == fast_reference.convolve &&
           packed_ways(self->problem) > 1 && problem_reduction(part) >= SHORTEST_PACKED_SUM &&
           problem_size(part, problem_roles(part)->across_filters) >= FEWEST_PACKED_FILTERS;
}

static bool convolve_split(expected_output *self, const expected_sums *sums, error *err)
{
    const conv_problem *part = &self->current.problem;
    int threads = expected_threads(self, problem_flops(part));
    reference_inputs in = as_reference_inputs(self->in);
    if (!packing_pays(self))
        return self->method.convolve(self->method.context, part, &in, sums->y, threads, err);
    const direction_roles *roles = problem_roles(part);
    double *spares[TENSOR_COUNT] = {[TENSOR_BIAS] =
                                        expected_take(self, self->in[TENSOR_BIAS] ? part->k : 0)};
    spares[roles->filter] = expected_take(self, box_elements(&self->current.boxes[roles->filter]));
    spares[roles->output] = sums->magnitude; /* free until the magnitude is computed */
    return reference_packed(part, self->in, spares, sums->y, threads) ||
           error_fail(err, "no memory for the reference");
}

typedef struct {
    int64_t at[TENSOR_AXES], offset;
    double naive;
} sample;

static int choose_samples(const expected_output *self, int64_t split, sample *chosen)
{
    const int64_t *size = self->part.size;
    random_stream stream = {.key = (uint64_t)(self->index * self->grid.splits + split)};
    int64_t wanted = CORNERS + min64(RANDOM_SAMPLES, box_elements(&self->part) / 16);
    int flat_axes = 0, count = 0;
    for (int axis = 0; axis < TENSOR_AXES; axis++)
        flat_axes |= (size[axis] == 1) << axis;
    for (int i = 0; i < wanted; i++) {
        if (i < CORNERS && i & flat_axes)
            continue; /* the same corner again */
        sample *next = &chosen[count++];
        next->offset = 0;
        for (int axis = 0; axis < TENSOR_AXES; axis++) {
            next->at[axis] = i < CORNERS ? (i >> axis & 1) * (size[axis] - 1)
                                         : random_between(&stream, 0, size[axis] - 1);
            next->offset = next->offset * size[axis] + next->at[axis];
        }
    }
    return count;
}

/* Recomputes the corners of the current split, and some outputs at random, with the naive loops.
 * Unless the values are exact, it needs the magnitude. */
static bool check_samples(const expected_output *self, const expected_sums *sums, int64_t split,
                          error *err)
{
    const conv_problem *part = &self->current.problem;
    const reference_inputs in = as_reference_inputs(self->in);
    const convrig_problem plain = abi_problem(part);
    sample all[CORNERS + RANDOM_SAMPLES];
    int count = choose_samples(self, split, all);
#pragma omp parallel for num_threads(expected_threads(self, problem_flops(part)))
    for (int i = 0; i < count; i++)
        all[i].naive = reference_naive_at(&plain, &in, all[i].at);
    double terms = (double)problem_reduction(part) + 1;
    for (const sample *each = all; each < all + count; each++) {
        double allowed =
            self->values == ANY_VALUES ? terms * 0x1p-52 * sums->magnitude[each->offset] : 0;
        if (!(fabs(sums->y[each->offset] - each->naive) <= allowed))
            return error_fail(
                err,
                "the reference gave %.17g where the naive loops give %.17g, so nothing "
                "can be judged; use --reference naive, and please report this",
                sums->y[each->offset], each->naive);
    }
    return true;
}

/* As distances from the zero point, so that padding, which the references take as 0, stands for it.
 */
static const double *read_input(expected_output *self, tensor_id id, const box *part)
{
    if (!problem_reads(self->problem, id))
        return NULL;
    double *plain = expected_take(self, box_elements(part));
    tensor_read_box(&self->inputs[id], part, plain, self->threads);
    double zero_point = problem_zero_point(self->problem, id);
    for (int64_t i = 0, count = zero_point ? box_elements(part) : 0; i < count; i++)
        plain[i] -= zero_point;
    return plain;
}

static bool compute_split(expected_output *self, int64_t split, const expected_sums *sums,
                          error *err)
{
    self->current = tile_at(self->problem, &self->grid, self->index, split);
    conv_problem *part = &self->current.problem;
    part->bias &= split == 0 && !part->scale;
    part->activation = 0;
    part->scale = part->residual = 0;
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        self->in[id] = id == TENSOR_BIAS && part->bias ? self->bias
                       : problem_has(part, id) ? read_input(self, id, &self->current.boxes[id])
                                               : NULL;
    double start = clock_seconds();
    bool ok = convolve_split(self, sums, err);
    self->seconds += clock_seconds() - start;
    return ok && (!self->has_magnitude || expected_measure_split(self, sums, err)) &&
           check_samples(self, sums, split, err);
}

static void add_to(double *totals, const double *more, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        totals[i] += more[i];
}

static void add_split(expected_output *self, const expected_sums *split)
{
    add_to(self->sums.y, split->y, box_elements(&self->part));
    if (self->has_magnitude) {
        add_to(self->sums.magnitude, split->magnitude, box_elements(&self->part));
        add_to(self->sums.peaks, split->peaks, box_planes(&self->part));
    }
}

static bool compute_tile(expected_output *self, int64_t index, bool with_magnitude, error *err)
{
    if (!reserve_arena(self, err))
        return false;
    self->index = index;
    self->has_magnitude = with_magnitude;
    const sub_problem first = tile_at(self->problem, &self->grid, index, 0);
    self->part = first.boxes[problem_output(self->problem)];
    self->used = 0;
    self->bias = read_input(self, TENSOR_BIAS, &first.boxes[TENSOR_BIAS]);
    self->scale = read_input(self, TENSOR_SCALE, &first.boxes[TENSOR_SCALE]);
    self->residual = read_input(self, TENSOR_RESIDUAL, &self->part);
    self->sums = take_sums(self);
    size_t kept = self->used;
    bool ok = compute_split(self, 0, &self->sums, err);
    for (int64_t split = 1; ok && split < self->grid.splits; split++) {
        self->used = kept;
        expected_sums more = take_sums(self);
        ok = (!interrupt_requested() || error_fail(err, "interrupted")) &&
             compute_split(self, split, &more, err);
        if (ok)
            add_split(self, &more);
    }
    self->index = ok ? index : -1;
    if (ok)
        expected_finish_sums(self);
    if (ok && with_magnitude)
        expected_finish_magnitudes(self);
    return ok;
}

bool expected_load(expected_output *self, int64_t index, error *err)
{
    if (interrupt_requested())
        return error_fail(err, "interrupted");
    return index == self->index || compute_tile(self, index, self->values == ANY_VALUES, err);
}

bool expected_add_magnitude(expected_output *self, error *err)
{
    if (self->has_magnitude)
        return true;
    if (self->grid.splits == 1) {
        self->has_magnitude = expected_measure_split(self, &self->sums, err);
        if (self->has_magnitude)
            expected_finish_magnitudes(self);
        return self->has_magnitude;
    }
    /* The magnitude needs every split's inputs, and the arena holds only the last one's. */
    double seconds = self->seconds;
    bool ok = compute_tile(self, self->index, true, err);
    self->seconds = seconds;
    return ok;
}
