#include "expected/expected.h"

#include "base/interrupt.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { CORNERS = 16, RANDOM_SAMPLES = 48, SMALLEST_PARALLEL_WORK = 1 << 25 };

static bool convolve_fast(void *context, const convrig_problem *problem, const reference_inputs *in,
                          double *out, int threads, error *err)
{
    (void)context;
    return reference_fast(problem, in, out, threads) ||
           error_fail(err, "no memory for the reference");
}

static bool convolve_naive(void *context, const convrig_problem *problem,
                           const reference_inputs *in, double *out, int threads, error *err)
{
    (void)context, (void)err;
    reference_naive(problem, in, out, threads);
    return true;
}

const reference_method fast_reference = {convolve_fast, NULL};
const reference_method naive_reference = {convolve_naive, NULL};

void expected_begin(expected *self, reference_method method, const convrig_problem *problem,
                    const tensor inputs[TENSOR_COUNT], bool integers)
{
    self->method = method;
    self->problem = problem;
    memcpy(self->inputs, inputs, sizeof self->inputs);
    self->integers = integers;
    self->grid = slab_grid_for(problem, self->budget);
    self->seconds = 0;
    self->index = -1;
}

void expected_free(expected *self)
{
    free(self->arena);
    self->arena = NULL;
    self->arena_bytes = 0;
    self->index = -1;
}

static bool reserve_arena(expected *self, error *err)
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

static double *take(expected *self, int64_t count)
{
    self->used += (size_t)count;
    return self->arena + self->used - count;
}

static int threads_for(const expected *self, int64_t work)
{
    return work < SMALLEST_PARALLEL_WORK ? 1 : self->threads;
}

static reference_inputs as_inputs(const double *const arrays[TENSOR_COUNT])
{
    return (reference_inputs){arrays[TENSOR_X], arrays[TENSOR_W], arrays[TENSOR_BIAS],
                              arrays[TENSOR_Y]};
}

static int64_t planes_in(const box *part)
{
    return part->size[0] * part->size[1];
}

static expected_sums take_sums(expected *self)
{
    expected_sums sums;
    sums.y = take(self, box_elements(&self->part));
    sums.scale = take(self, box_elements(&self->part));
    sums.peaks = take(self, planes_in(&self->part));
    return sums;
}

/* Sets out[outer][i] to the norm of in[outer][:][i]. */
static void find_norms(const double *in, int64_t outers, int64_t length, int64_t inners,
                       double *out, int threads)
{
#pragma omp parallel for collapse(2) num_threads(threads)
    for (int64_t outer = 0; outer < outers; outer++) {
        for (int64_t first = 0; first < inners; first += RUN_LENGTH) {
            int64_t width = min64(RUN_LENGTH, inners - first);
            double squares[RUN_LENGTH];
            memset(squares, 0, (size_t)width * sizeof *squares);
            for (int64_t term = 0; term < length; term++) {
                const double *row = in + (outer * length + term) * inners + first;
                for (int64_t i = 0; i < width; i++)
                    squares[i] += row[i] * row[i];
            }
            for (int64_t i = 0; i < width; i++)
                out[outer * inners + first + i] = sqrt(squares[i]);
        }
    }
}

/* An input's norms along the summed extent, and for each plane of them the largest if it is the
 * data, or the total if it is the filter. */
static void measure_input(expected *self, tensor_id id, const double **norms, const double **peaks)
{
    const convrig_problem *part = &self->piece.problem;
    const direction_roles *roles = problem_roles(part);
    const box *input = &self->piece.parts[id];
    int64_t outers = 1, length = problem_extent(part, roles->summed);
    for (extent along = 0; along < roles->summed; along++)
        outers *= tensor_spans(id, along) ? problem_extent(part, along) : 1;
    int64_t planes = planes_in(input) / length, pixels = input->size[2] * input->size[3];
    double *each = take(self, planes * pixels), *of_plane = take(self, planes);
    find_norms(self->in[id], outers, length, planes / outers * pixels, each,
               threads_for(self, 64 * box_elements(input)));
    for (int64_t plane = 0; plane < planes; plane++) {
        double largest = 0, total = 0;
        for (const double *norm = each + plane * pixels; norm < each + (plane + 1) * pixels;
             norm++) {
            largest = *norm > largest ? *norm : largest;
            total += *norm;
        }
        of_plane[plane] = id == roles->data ? largest : total;
    }
    *norms = each;
    *peaks = of_plane;
}

static bool convolve_here(const expected *self, const convrig_problem *problem,
                          const double *const arrays[TENSOR_COUNT], double *out, error *err)
{
    reference_inputs in = as_inputs(arrays);
    return (self->method.convolve == convolve_naive ? convolve_naive : convolve_fast)(
        NULL, problem, &in, out, threads_for(self, 64 * problem_flops(problem)), err);
}

/* By Cauchy-Schwarz, the convolution of the norms is at least the sum of the products' magnitudes.
 * It is near it too, and its summed extent is 1. */
static bool scale_share(expected *self, const expected_sums *sums, error *err)
{
    convrig_problem thin = self->piece.problem;
    const direction_roles *roles = problem_roles(&thin);
    const double *norms[TENSOR_COUNT] = {0}, *peaks[TENSOR_COUNT] = {0};
    measure_input(self, roles->data, &norms[roles->data], &peaks[roles->data]);
    measure_input(self, roles->filter, &norms[roles->filter], &peaks[roles->filter]);
    if (self->in[TENSOR_BIAS]) {
        double *bias = take(self, thin.k);
        for (int64_t k = 0; k < thin.k; k++)
            bias[k] = fabs(self->in[TENSOR_BIAS][k]);
        norms[TENSOR_BIAS] = bias;
    }
    int64_t sizes[EXTENT_COUNT];
    for (extent along = 0; along < EXTENT_COUNT; along++)
        sizes[along] = along == roles->summed ? 1 : problem_extent(&thin, along);
    problem_set_extents(&thin, sizes);
    convrig_problem one_pixel = {.needs = thin.needs,
                                 .h = 1,
                                 .w = 1,
                                 .r = 1,
                                 .s = 1,
                                 .p = 1,
                                 .q = 1,
                                 .stride_h = 1,
                                 .stride_w = 1,
                                 .dilation_h = 1,
                                 .dilation_w = 1};
    problem_set_extents(&one_pixel, sizes);
    return convolve_here(self, &thin, norms, sums->scale, err) &&
           convolve_here(self, &one_pixel, peaks, sums->peaks, err);
}

static bool check_sample(const expected *self, const expected_sums *sums, int64_t share, error *err)
{
    const convrig_problem *part = &self->piece.problem;
    const reference_inputs in = as_inputs(self->in);
    const int64_t *size = self->part.size;
    random_stream stream = {.key = (uint64_t)(self->index * self->grid.shares + share)};
    int64_t samples = CORNERS + min64(RANDOM_SAMPLES, box_elements(&self->part) / 16);
    int flat_axes =
        (size[0] == 1) | (size[1] == 1) << 1 | (size[2] == 1) << 2 | (size[3] == 1) << 3;
    double terms = (double)problem_reduction(part) + 1;
    for (int sample = 0; sample < samples; sample++) {
        if (sample < CORNERS && sample & flat_axes)
            continue; /* the same corner again */
        int64_t at[4], offset = 0;
        for (int axis = 0; axis < 4; axis++) {
            at[axis] = sample < CORNERS ? (sample >> axis & 1) * (size[axis] - 1)
                                        : random_between(&stream, 0, size[axis] - 1);
            offset = offset * size[axis] + at[axis];
        }
        double naive = reference_naive_at(part, &in, at[0], at[1], at[2], at[3]);
        double allowed = self->integers ? 0 : terms * 0x1p-52 * sums->scale[offset];
        if (!(fabs(sums->y[offset] - naive) <= allowed))
            return error_fail(
                err,
                "the reference gave %.17g where the naive loops give %.17g, so nothing "
                "can be judged; use --reference naive, and please report this",
                sums->y[offset], naive);
    }
    return true;
}

static bool compute_share(expected *self, int64_t share, const expected_sums *sums, error *err)
{
    self->piece = slab_at(self->problem, &self->grid, self->index, share);
    convrig_problem *part = &self->piece.problem;
    part->needs &= ~(CONVRIG_RELU | (share ? CONVRIG_BIAS : 0));
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        self->in[id] = NULL;
        if (!problem_reads(self->problem, id))
            continue;
        double *plain = take(self, box_elements(&self->piece.parts[id]));
        tensor_read_box(&self->inputs[id], &self->piece.parts[id], plain, self->threads);
        self->in[id] = plain;
    }
    self->bias = self->in[TENSOR_BIAS];
    if (!problem_has(part, TENSOR_BIAS))
        self->in[TENSOR_BIAS] = NULL;
    reference_inputs in = as_inputs(self->in);
    double start = clock_seconds();
    bool ok = self->method.convolve(self->method.context, part, &in, sums->y,
                                    threads_for(self, problem_flops(part)), err);
    self->seconds += clock_seconds() - start;
    return ok && (!self->has_scale || scale_share(self, sums, err)) &&
           check_sample(self, sums, share, err);
}

static void add_to(double *totals, const double *more, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        totals[i] += more[i];
}

static bool compute_slab(expected *self, int64_t index, bool with_scale, error *err)
{
    if (!reserve_arena(self, err))
        return false;
    self->index = index;
    self->has_scale = with_scale;
    self->part = slab_at(self->problem, &self->grid, index, 0).parts[problem_output(self->problem)];
    self->used = 0;
    self->sums = take_sums(self);
    size_t kept = self->used;
    bool ok = compute_share(self, 0, &self->sums, err);
    for (int64_t share = 1; ok && share < self->grid.shares; share++) {
        self->used = kept;
        expected_sums more = take_sums(self);
        ok = (!interrupt_requested() || error_fail(err, "interrupted")) &&
             compute_share(self, share, &more, err);
        add_to(self->sums.y, more.y, ok ? box_elements(&self->part) : 0);
        add_to(self->sums.scale, more.scale, ok && with_scale ? box_elements(&self->part) : 0);
        add_to(self->sums.peaks, more.peaks, ok && with_scale ? planes_in(&self->part) : 0);
    }
    self->index = ok ? index : -1;
    return ok;
}

bool expected_load(expected *self, int64_t index, error *err)
{
    return index == self->index || compute_slab(self, index, !self->integers, err);
}

bool expected_add_scale(expected *self, error *err)
{
    if (self->has_scale)
        return true;
    if (self->grid.shares == 1) {
        self->has_scale = scale_share(self, &self->sums, err);
        return self->has_scale;
    }
    /* Only the last share's inputs are still there. */
    double seconds = self->seconds;
    bool ok = compute_slab(self, self->index, true, err);
    self->seconds = seconds;
    return ok;
}

double expected_bias(const expected *self, int64_t channel)
{
    return self->bias ? self->bias[channel - self->part.start[1]] : 0;
}

double expected_peak(const expected *self, int64_t outer, int64_t channel)
{
    const box *part = &self->part;
    return self->sums.peaks[(outer - part->start[0]) * part->size[1] + channel - part->start[1]];
}
