/* Depthwise layers, whose products are lane by lane. They are bound by memory, so rows are taken in
 * the order in which they lie there. These loops take any filter; strips.c has the usual ones. */
#include "common/axis.h"
#include "kernels/depthwise_row.h"

enum { ROW_PIXELS = BLOCK_VECTORS > 2 ? 2 : 4 };

#define FOR_EACH_PIXEL(i)                                                                          \
    UNROLLED                                                                                       \
    for (int(i) = 0; (i) < pixels; (i)++)
#define FOR_EACH_VECTOR(v)                                                                         \
    UNROLLED                                                                                       \
    for (int(v) = 0; (v) < BLOCK_VECTORS; (v)++)

/* Turns the exact sums into integers, with their bias. Only an s32 output has its ReLU here. */
static void complete_integers(const depthwise_rows *job, int64_t filter, float *sums, int pixels)
{
    bool relu = job->fused.type == CONVRIG_S32 && job->fused.activation;
    for (int i = 0; i < pixels * CONVRIG_C0; i += LANES) {
        vector_bits sum =
            (vector_bits) __builtin_convertvector(load(sums + i), vector_mask) +
            (vector_bits)load((const float *)job->integer_bias + filter + i % CONVRIG_C0);
        store(sums + i, (vector)(relu ? sum & (vector_bits)((vector_mask)sum > 0) : sum));
    }
}

void ISA_NAME(finish_pixels)(const depthwise_rows *job, int64_t y, int64_t filters, float *sums,
                             int pixels)
{
    const uint64_t type = job->fused.type == CONVRIG_S32 ? CONVRIG_F32 : job->fused.type;
    if (job->fused.of_integers)
        complete_integers(job, job->problem->k - filters, sums, pixels);
    if (job->fused.scale && job->fused.type != CONVRIG_S32) {
        const epilogue steps = from_filter(job->fused, job->problem->k - filters);
        const block_of_sums block = {sums, job->y, y, job->to.pixel, pixels, filters, job->stream};
        ISA_NAME(finish_block)(&steps, &block);
        return;
    }
    void *out = job->y;
    bool streamed = job->stream;
    const int64_t y_step = job->to.pixel;
    for (int i = 0; i < pixels; i++, sums += CONVRIG_C0, y += y_step)
        for (int lane = 0; lane < CONVRIG_C0; lane += LANES) {
            vector sum = load(sums + lane);
            if (filters < CONVRIG_C0)
                sum = keep_lanes(sum, filters - lane);
            if (streamed)
                stream((float *)out + y + lane, sum);
            else
                store_as(type, out, y + lane, sum);
        }
}

/* What is known when a loop is compiled. Without `general`, a group is one channel and the inputs
 * have no gaps. */
typedef struct {
    uint64_t type;
    bool general;
    int64_t channels, spacing;
} form;

/* Adds one row of taps. `x` is at the start of the row of inputs. With more than one pixel, the
 * caller ensures that no tap reads the left or right padding. */
SPECIALISED void add_taps(form is, int pixels, const convrig_problem *problem,
                          vector (*sums)[BLOCK_VECTORS], const void *x, const float *w, int64_t q)
{
    for (int64_t s = 0, column = q * problem->stride_w - problem->pad_left; s < problem->s;
         s++, column += problem->dilation_w, w += is.channels * CONVRIG_C0) {
        if (pixels == 1 &&
            (column < 0 || column >= problem->w * is.spacing || column & (is.spacing - 1)))
            continue;
        const void *under = bytes_after(x, (column >> (is.spacing - 1)) * block_bytes(is.type));
        KEEP_IN_REGISTER(under);
        for (int32_t c = 0; c < is.channels; c++)
            FOR_EACH_PIXEL (i)
                FOR_EACH_VECTOR (v) {
                    vector input =
                        load_inputs(is.type, problem, under,
                                    i * problem->stride_w * block_lanes(is.type) + v * LANES);
                    if (is.general)
                        input = pick_lanes(input, group_starts(is.channels) + c);
                    sums[i][v] += load(w + c * CONVRIG_C0 + v * LANES) * input;
                }
    }
}

SPECIALISED void sum_pixels(form is, int pixels, const depthwise_rows *job,
                            const convrig_problem *problem, const depthwise_row *row, int64_t q)
{
    vector sums[ROW_PIXELS][BLOCK_VECTORS];
    FOR_EACH_PIXEL (i)
        FOR_EACH_VECTOR (v)
            sums[i][v] = load(row->bias + v * LANES);
    const void *inputs = job->x;
    const int64_t size = (int64_t)convrig_type_size(is.type), taps = tap_row(problem, is.channels);
    for (int64_t t = 0; t < row->depths; t++) {
        int64_t x = row->x + t * depth_step(is.type, problem);
        for (const float *w = row->w + t * taps; w < row->w_end;
             w += problem->t * taps, x += row_step(is.type, problem))
            add_taps(is, pixels, problem, sums, bytes_after(inputs, x * size), w, q);
    }

    float copy[ROW_PIXELS * CONVRIG_C0];
    int64_t y = row->y + q * job->to.pixel;
    float *out = row->plain ? (float *)job->y + y : copy;
    if (problem->needs & CONVRIG_RELU) {
        FOR_EACH_PIXEL (i)
            FOR_EACH_VECTOR (v)
                sums[i][v] = rectify(sums[i][v]);
    }
    FOR_EACH_PIXEL (i)
        FOR_EACH_VECTOR (v)
            store(out + i * CONVRIG_C0 + v * LANES, sums[i][v]);
    if (!row->plain)
        ISA_NAME(finish_pixels)(job, y, row->filters, copy, pixels);
}

/* `columns` is the filter's, and may be a constant. The problem is copied, since a vector's store
 * may alias anything. */
SPECIALISED void sum_rows(uint64_t type, bool general, int64_t columns, const depthwise_rows *job)
{
    convrig_problem problem = *job->problem;
    problem.s = columns;
    const form is = {type, general, general ? problem.c / problem.groups : 1,
                     general ? job->input_spacing : 1};
    const range inside = is.spacing == 1 ? outputs_inside(width_of(&problem)) : (range){0, 0};
    for (row_walk walk = start_rows(job); walk.index < job->rows.end;) {
        const depthwise_row row = next_row(type, job, &problem, &walk);
        for (int64_t q = 0; q < problem.q;) {
            for (; q >= inside.begin && q + ROW_PIXELS <= inside.end; q += ROW_PIXELS)
                sum_pixels(is, ROW_PIXELS, job, &problem, &row, q);
            if (q < problem.q)
                sum_pixels(is, 1, job, &problem, &row, q++);
        }
    }
}

static void sum_any_rows(const depthwise_rows *job)
{
    const convrig_problem *problem = job->problem;
    if (problem->needs & INTEGERS)
        sum_rows(CONVRIG_U8, false, problem->s, job);
    else if (problem->c > problem->groups || job->input_spacing > 1)
        WITH_TYPE(sum_rows, convrig_input_type(problem), true, problem->s, job);
    else if (problem->needs & CONVRIG_F32 && problem->s == 3)
        sum_rows(CONVRIG_F32, false, 3, job);
    else
        WITH_TYPE(sum_rows, convrig_input_type(problem), false, problem->s, job);
}

void ISA_NAME(depthwise)(const depthwise_rows *job)
{
    if (!ISA_NAME(sum_by_strips)(job))
        sum_any_rows(job);
    if (job->stream)
        stream_fence();
}
