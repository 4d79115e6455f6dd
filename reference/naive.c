#include "reference.h"

static double y_at(const convrig_problem *problem, const reference_inputs *in, int64_t n, int64_t k,
                   int64_t p, int64_t q)
{
    int64_t group_channels = problem->c / problem->groups;
    int64_t first_channel = k / (problem->k / problem->groups) * group_channels;
    double sum = 0;
    for (int64_t c = 0; c < group_channels; c++) {
        const double *image =
            in->x + (n * problem->c + first_channel + c) * problem->h * problem->w;
        const double *filter = in->w + (k * group_channels + c) * problem->r * problem->s;
        for (int64_t r = 0; r < problem->r; r++) {
            for (int64_t s = 0; s < problem->s; s++) {
                int64_t h = p * problem->stride_h + r * problem->dilation_h - problem->pad_top;
                int64_t w = q * problem->stride_w + s * problem->dilation_w - problem->pad_left;
                if (h >= 0 && h < problem->h && w >= 0 && w < problem->w)
                    sum += image[h * problem->w + w] * filter[r * problem->s + s];
            }
        }
    }
    sum += in->bias ? in->bias[k] : 0;
    return problem->needs & CONVRIG_RELU && sum < 0 ? 0 : sum;
}

/* Sums over every output that read this input. There may be none. */
static double dx_at(const convrig_problem *problem, const reference_inputs *in, int64_t n,
                    int64_t c, int64_t h, int64_t w)
{
    int64_t group_channels = problem->c / problem->groups;
    int64_t group_filters = problem->k / problem->groups;
    int64_t group = c / group_channels, within = c % group_channels;
    double sum = 0;
    for (int64_t r = 0; r < problem->r; r++) {
        for (int64_t s = 0; s < problem->s; s++) {
            int64_t down = h + problem->pad_top - r * problem->dilation_h;
            int64_t across = w + problem->pad_left - s * problem->dilation_w;
            int64_t p = down / problem->stride_h, q = across / problem->stride_w;
            if (down < 0 || down % problem->stride_h || p >= problem->p || across < 0 ||
                across % problem->stride_w || q >= problem->q)
                continue;
            for (int64_t k = group * group_filters; k < (group + 1) * group_filters; k++)
                sum += in->dy[((n * problem->k + k) * problem->p + p) * problem->q + q] *
                       in->w[((k * group_channels + within) * problem->r + r) * problem->s + s];
        }
    }
    return sum;
}

/* Sums over every output that used this weight. `c` counts within the group of `k`. */
static double dw_at(const convrig_problem *problem, const reference_inputs *in, int64_t k,
                    int64_t c, int64_t r, int64_t s)
{
    int64_t channel = k / (problem->k / problem->groups) * (problem->c / problem->groups) + c;
    double sum = 0;
    for (int64_t n = 0; n < problem->n; n++) {
        const double *image = in->x + (n * problem->c + channel) * problem->h * problem->w;
        const double *gradient = in->dy + (n * problem->k + k) * problem->p * problem->q;
        for (int64_t p = 0; p < problem->p; p++) {
            for (int64_t q = 0; q < problem->q; q++) {
                int64_t h = p * problem->stride_h + r * problem->dilation_h - problem->pad_top;
                int64_t w = q * problem->stride_w + s * problem->dilation_w - problem->pad_left;
                if (h >= 0 && h < problem->h && w >= 0 && w < problem->w)
                    sum += image[h * problem->w + w] * gradient[p * problem->q + q];
            }
        }
    }
    return sum;
}

typedef struct {
    double (*at)(const convrig_problem *, const reference_inputs *, int64_t, int64_t, int64_t,
                 int64_t);
    int64_t outers, channels, rows, columns;
} output;

static output output_of(const convrig_problem *p)
{
    if (p->needs & CONVRIG_BACKWARD_DATA)
        return (output){dx_at, p->n, p->c, p->h, p->w};
    if (p->needs & CONVRIG_BACKWARD_WEIGHTS)
        return (output){dw_at, p->k, p->c / p->groups, p->r, p->s};
    return (output){y_at, p->n, p->k, p->p, p->q};
}

double reference_naive_at(const convrig_problem *problem, const reference_inputs *in, int64_t outer,
                          int64_t channel, int64_t row, int64_t column)
{
    return output_of(problem).at(problem, in, outer, channel, row, column);
}

void reference_naive(const convrig_problem *problem, const reference_inputs *in, double *out,
                     int threads)
{
    output of = output_of(problem);
#pragma omp parallel for collapse(3) num_threads(threads)
    for (int64_t outer = 0; outer < of.outers; outer++)
        for (int64_t channel = 0; channel < of.channels; channel++)
            for (int64_t row = 0; row < of.rows; row++)
                for (int64_t column = 0; column < of.columns; column++)
                    out[((outer * of.channels + channel) * of.rows + row) * of.columns + column] =
                        of.at(problem, in, outer, channel, row, column);
}
