#include "plain_form.h"

enum { OUTER, CHANNEL, DEPTH, ROW, COLUMN, AXES };

static int64_t x_index(const convrig_problem *p, int64_t n, int64_t c, int64_t d, int64_t h,
                       int64_t w)
{
    return (((n * p->c + c) * p->d + d) * p->h + h) * p->w + w;
}

/* `c` counts within the group of `k`. */
static int64_t w_index(const convrig_problem *p, int64_t k, int64_t c, int64_t t, int64_t r,
                       int64_t s)
{
    return (((k * (p->c / p->groups) + c) * p->t + t) * p->r + r) * p->s + s;
}

static int64_t y_index(const convrig_problem *p, int64_t n, int64_t k, int64_t depth, int64_t row,
                       int64_t column)
{
    return (((n * p->k + k) * p->o + depth) * p->p + row) * p->q + column;
}

static int64_t first_channel_of(const convrig_problem *p, int64_t k)
{
    return k / (p->k / p->groups) * (p->c / p->groups);
}

static bool is_inside(const convrig_problem *p, int64_t d, int64_t h, int64_t w)
{
    return d >= 0 && d < p->d && h >= 0 && h < p->h && w >= 0 && w < p->w;
}

static double y_at(const convrig_problem *p, const reference_inputs *in, const int64_t *at)
{
    int64_t n = at[OUTER], k = at[CHANNEL], first_channel = first_channel_of(p, k);
    double sum = 0;
    for (int64_t c = 0, channels = p->c / p->groups; c < channels; c++) {
        const double *filter = in->w + w_index(p, k, c, 0, 0, 0);
        for (int64_t t = 0; t < p->t; t++) {
            for (int64_t r = 0; r < p->r; r++) {
                for (int64_t s = 0; s < p->s; s++, filter++) {
                    int64_t d = at[DEPTH] * p->stride_d + t * p->dilation_d - p->pad_front;
                    int64_t h = at[ROW] * p->stride_h + r * p->dilation_h - p->pad_top;
                    int64_t w = at[COLUMN] * p->stride_w + s * p->dilation_w - p->pad_left;
                    if (is_inside(p, d, h, w))
                        sum += in->x[x_index(p, n, first_channel + c, d, h, w)] * *filter;
                }
            }
        }
    }
    return sum;
}

/* The output whose window starts `distance` after the first one's, or -1 if there is none. */
static int64_t output_at(int64_t distance, int64_t stride, int64_t outputs)
{
    return distance < 0 || distance % stride || distance / stride >= outputs ? -1
                                                                             : distance / stride;
}

/* Sums over every output that read this input. There may be none. */
static double dx_at(const convrig_problem *p, const reference_inputs *in, const int64_t *at)
{
    int64_t channels = p->c / p->groups, filters = p->k / p->groups;
    int64_t first_filter = at[CHANNEL] / channels * filters, c = at[CHANNEL] % channels;
    double sum = 0;
    for (int64_t t = 0; t < p->t; t++) {
        int64_t depth = output_at(at[DEPTH] + p->pad_front - t * p->dilation_d, p->stride_d, p->o);
        for (int64_t r = 0; depth >= 0 && r < p->r; r++) {
            int64_t row = output_at(at[ROW] + p->pad_top - r * p->dilation_h, p->stride_h, p->p);
            for (int64_t s = 0; row >= 0 && s < p->s; s++) {
                int64_t column =
                    output_at(at[COLUMN] + p->pad_left - s * p->dilation_w, p->stride_w, p->q);
                for (int64_t k = first_filter; column >= 0 && k < first_filter + filters; k++)
                    sum += in->dy[y_index(p, at[OUTER], k, depth, row, column)] *
                           in->w[w_index(p, k, c, t, r, s)];
            }
        }
    }
    return sum;
}

/* Sums over every output that used this weight. */
static double dw_at(const convrig_problem *p, const reference_inputs *in, const int64_t *at)
{
    int64_t k = at[OUTER], channel = first_channel_of(p, k) + at[CHANNEL];
    double sum = 0;
    for (int64_t n = 0; n < p->n; n++) {
        const double *gradient = in->dy + y_index(p, n, k, 0, 0, 0);
        for (int64_t depth = 0; depth < p->o; depth++) {
            for (int64_t row = 0; row < p->p; row++) {
                for (int64_t column = 0; column < p->q; column++, gradient++) {
                    int64_t d = depth * p->stride_d + at[DEPTH] * p->dilation_d - p->pad_front;
                    int64_t h = row * p->stride_h + at[ROW] * p->dilation_h - p->pad_top;
                    int64_t w = column * p->stride_w + at[COLUMN] * p->dilation_w - p->pad_left;
                    if (is_inside(p, d, h, w))
                        sum += in->x[x_index(p, n, channel, d, h, w)] * *gradient;
                }
            }
        }
    }
    return sum;
}

typedef struct {
    double (*sum_at)(const convrig_problem *, const reference_inputs *, const int64_t *);
    int64_t sizes[AXES];
} output;

static output output_of(const convrig_problem *p)
{
    if (p->needs & CONVRIG_BACKWARD_DATA)
        return (output){dx_at, {p->n, p->c, p->d, p->h, p->w}};
    if (p->needs & CONVRIG_BACKWARD_WEIGHTS)
        return (output){dw_at, {p->k, p->c / p->groups, p->t, p->r, p->s}};
    return (output){y_at, {p->n, p->k, p->o, p->p, p->q}};
}

double reference_naive_at(const convrig_problem *problem, const reference_inputs *in,
                          const int64_t at[AXES])
{
    plain_form plain = plain_form_of(problem, in);
    return plain_form_epilogue(&plain, at[CHANNEL],
                               output_of(&plain.problem).sum_at(&plain.problem, &plain.in, at));
}

void reference_naive(const convrig_problem *problem, const reference_inputs *in, double *out,
                     int threads)
{
    const plain_form plain = plain_form_of(problem, in);
    const output of = output_of(&plain.problem);
    const int64_t *size = of.sizes, rows = size[OUTER] * size[CHANNEL] * size[DEPTH] * size[ROW];
#pragma omp parallel for num_threads(threads)
    for (int64_t row = 0; row < rows; row++) {
        int64_t at[AXES], rest = row;
        for (int axis = ROW; axis >= 0; rest /= size[axis--])
            at[axis] = rest % size[axis];
        for (at[COLUMN] = 0; at[COLUMN] < size[COLUMN]; at[COLUMN]++)
            out[row * size[COLUMN] + at[COLUMN]] =
                plain_form_epilogue(&plain, at[CHANNEL], of.sum_at(&plain.problem, &plain.in, at));
    }
}
