#include "correlation.h"

static correlation forward(const convrig_problem *p, const reference_inputs *in)
{
    int64_t channels = p->c / p->groups, filters = p->k / p->groups;
    int64_t plane = p->d * p->h * p->w, taps = p->t * p->r * p->s, outputs = p->o * p->p * p->q;
    return (correlation){
        .groups = p->groups,
        .images = p->n,
        .channels = channels,
        .filters = filters,
        .slices = {p->d, p->t, p->o, p->stride_d, p->dilation_d, p->pad_front, p->r * p->s,
                   p->p * p->q},
        .rows = {p->h, p->r, p->p, p->stride_h, p->dilation_h, p->pad_top, p->s, p->q},
        .columns = {p->w, p->s, p->q, p->stride_w, p->dilation_w, p->pad_left, 1, 1},
        .data = in->x,
        .taps = in->w,
        .data_steps = {channels * plane, p->c * plane, plane},
        .tap_steps = {filters * channels * taps, channels * taps, taps},
        .output_steps = {filters * outputs, p->k * outputs, outputs},
    };
}

static steps transposed(steps of)
{
    return (steps){of.group, of.inner, of.outer};
}

static line taps_for_outputs(line of)
{
    return (line){of.size,   of.outputs, of.taps,        of.dilation,
                  of.stride, of.pad,     of.output_step, of.tap_step};
}

/* dy acts as the filter. Images swap roles with channels, and stride with dilation. */
static correlation backward_weights(const correlation *ahead, const double *dy)
{
    return (correlation){
        .groups = ahead->groups,
        .images = ahead->channels,
        .channels = ahead->images,
        .filters = ahead->filters,
        .slices = taps_for_outputs(ahead->slices),
        .rows = taps_for_outputs(ahead->rows),
        .columns = taps_for_outputs(ahead->columns),
        .data = ahead->data,
        .taps = dy,
        .data_steps = transposed(ahead->data_steps),
        .tap_steps = transposed(ahead->output_steps),
        .output_steps = transposed(ahead->tap_steps),
    };
}

/* Taps this far apart reach the same inputs. */
static int64_t tap_period(int64_t stride, int64_t dilation)
{
    int64_t divisor = stride;
    for (int64_t other = dilation, rest; other; divisor = other, other = rest)
        rest = divisor % other;
    return stride / divisor;
}

static int64_t phase_count(int64_t taps, int64_t stride, int64_t dilation)
{
    int64_t period = tap_period(stride, dilation);
    return taps < period ? taps : period;
}

/* Returns the line that computes, from dy, the inputs that tap `phase` reaches. Those start at
 * `*first`, and lie a stride apart. */
static line inputs_of_phase(line of, int64_t phase, int64_t input_step, int64_t *first)
{
    int64_t period = tap_period(of.stride, of.dilation), corner = phase * of.dilation - of.pad;
    int64_t past = corner % of.stride, start = past < 0 ? past + of.stride : past;
    int64_t outputs = start < of.size ? (of.size - 1 - start) / of.stride + 1 : 0;
    int64_t taps = (of.taps - 1 - phase) / period + 1;
    *first = outputs ? start * input_step : 0;
    return (line){.size = of.outputs,
                  .taps = taps,
                  .outputs = outputs,
                  .stride = 1,
                  .dilation = -(of.dilation / (of.stride / period)),
                  .pad = corner / of.stride - (past < 0),
                  .tap_step = taps > 1 ? period * of.tap_step : 0,
                  .output_step = outputs > 1 ? of.stride * input_step : 0};
}

/* dy acts as the image. Filters swap roles with channels, and the taps run backwards. */
static correlation backward_data(const correlation *ahead, const double *dy, double *dx,
                                 int64_t index)
{
    const line *rows = &ahead->rows, *columns = &ahead->columns;
    int64_t across = phase_count(columns->taps, columns->stride, columns->dilation);
    int64_t down = phase_count(rows->taps, rows->stride, rows->dilation);
    int64_t t = index / across / down, r = index / across % down, s = index % across;
    int64_t slice_offset, row_offset, column_offset;
    line slices_back = inputs_of_phase(ahead->slices, t, rows->size * columns->size, &slice_offset);
    line rows_back = inputs_of_phase(*rows, r, columns->size, &row_offset);
    line columns_back = inputs_of_phase(*columns, s, 1, &column_offset);
    return (correlation){
        .groups = ahead->groups,
        .images = ahead->images,
        .channels = ahead->filters,
        .filters = ahead->channels,
        .slices = slices_back,
        .rows = rows_back,
        .columns = columns_back,
        .data = dy,
        .taps = ahead->taps + (t * rows->taps + r) * columns->taps + s,
        .out = dx + slice_offset + row_offset + column_offset,
        .data_steps = ahead->output_steps,
        .tap_steps = transposed(ahead->tap_steps),
        .output_steps = ahead->data_steps,
    };
}

int64_t correlation_count(const convrig_problem *p)
{
    if (!(p->needs & CONVRIG_BACKWARD_DATA))
        return 1;
    return phase_count(p->t, p->stride_d, p->dilation_d) *
           phase_count(p->r, p->stride_h, p->dilation_h) *
           phase_count(p->s, p->stride_w, p->dilation_w);
}

bool correlations_leave_gaps(const convrig_problem *p)
{
    return p->needs & CONVRIG_BACKWARD_DATA &&
           (phase_count(p->t, p->stride_d, p->dilation_d) < p->stride_d ||
            phase_count(p->r, p->stride_h, p->dilation_h) < p->stride_h ||
            phase_count(p->s, p->stride_w, p->dilation_w) < p->stride_w);
}

correlation correlation_at(const convrig_problem *problem, const reference_inputs *in, double *out,
                           int64_t index)
{
    correlation made = forward(problem, in);
    if (problem->needs & CONVRIG_BACKWARD_WEIGHTS)
        made = backward_weights(&made, in->dy);
    made.out = out;
    if (problem->needs & CONVRIG_BACKWARD_DATA)
        made = backward_data(&made, in->dy, out, index);
    made.bias = in->bias;
    made.relu = problem->needs & CONVRIG_RELU;
    return made;
}
