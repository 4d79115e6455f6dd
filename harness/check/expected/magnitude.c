/* S, the size of the terms of each sum, to which the error bounds are proportional. */
#include "check/expected/expected.h"

#include <math.h>

static double sum_of_squares(const double *values, int64_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

/* Sets out[outer][i] to the norm of in[outer][:][i]. */
static void find_norms(const double *in, axis_view view, double *out, int threads)
{
#pragma omp parallel for collapse(2) num_threads(threads)
    for (int64_t outer = 0; outer < view.outers; outer++) {
        for (int64_t first = 0; first < view.inners; first += RUN_LENGTH) {
            const double *row = in + outer * view.length * view.inners + first;
            int64_t width = min64(RUN_LENGTH, view.inners - first);
            double *squares =
                memset(out + outer * view.inners + first, 0, (size_t)width * sizeof *out);
            if (view.inners == 1)
                *squares = sum_of_squares(row, view.length);
            for (int64_t term = 0; view.inners > 1 && term < view.length;
                 term++, row += view.inners)
                for (int64_t i = 0; i < width; i++)
                    squares[i] += row[i] * row[i];
            for (int64_t i = 0; i < width; i++)
                squares[i] = sqrt(squares[i]);
        }
    }
}

/* An input's norms along the summed dimension, and for each plane of them the largest if it is the
 * data, or the total if it is the filter. */
static void measure_input(expected_output *self, tensor_id id, const double **norms,
                          const double **peaks)
{
    const conv_problem *part = &self->current.problem;
    const direction_roles *roles = problem_roles(part);
    const box *input = &self->current.boxes[id];
    axis_view view = problem_view(part, id, roles->summed);
    int64_t planes = box_planes(input) / view.length, pixels = box_plane_pixels(input);
    double *each = expected_take(self, planes * pixels), *of_plane = expected_take(self, planes);
    find_norms(self->in[id], view, each, expected_threads(self, 64 * box_elements(input)));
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

static bool convolve_on_host(const expected_output *self, const conv_problem *problem,
                             const double *const arrays[TENSOR_COUNT], double *out, error *err)
{
    reference_inputs in = as_reference_inputs(arrays);
    bool naive = self->method.convolve == naive_reference.convolve;
    return (naive ? naive_reference : fast_reference)
        .convolve(NULL, problem, &in, out, expected_threads(self, 64 * problem_flops(problem)),
                  err);
}

/* By Cauchy-Schwarz, the convolution of the norms is at least the sum of the products' magnitudes.
 * It is also close to that sum, and cheap, because its summed dimension is 1. */
bool expected_measure_split(expected_output *self, const expected_sums *sums, error *err)
{
    conv_problem reduced = self->current.problem;
    const direction_roles *roles = problem_roles(&reduced);
    const double *norms[TENSOR_COUNT] = {0}, *peaks[TENSOR_COUNT] = {0};
    measure_input(self, roles->data, &norms[roles->data], &peaks[roles->data]);
    measure_input(self, roles->filter, &norms[roles->filter], &peaks[roles->filter]);
    if (self->in[TENSOR_BIAS]) {
        double *bias = expected_take(self, reduced.k);
        for (int64_t k = 0; k < reduced.k; k++)
            bias[k] = fabs(self->in[TENSOR_BIAS][k]);
        norms[TENSOR_BIAS] = bias;
    }
    problem_set_size(&reduced, roles->summed, 1);
    conv_problem one_pixel = reduced;
    for (int i = 0; i < SPATIAL_AXES; i++)
        one_pixel.axes[i] = UNIT_AXIS;
    return convolve_on_host(self, &reduced, norms, sums->magnitude, err) &&
           convolve_on_host(self, &one_pixel, peaks, sums->peaks, err);
}
