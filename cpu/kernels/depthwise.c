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

void ISA_NAME(finish_pixels)(const depthwise_rows *job, int64_t y, int64_t filters,
                             const float *sums, int pixels)
{
    uint64_t type = convrig_output_type(job->problem);
    if (job->fused.scale) {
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

/* Adds one row of taps. `x` is at the start of the row of inputs. With more than one pixel, the
 * caller ensures that no tap reads the left or right padding. */
SPECIALISED void add_taps(uint64_t type, int pixels, const convrig_problem *problem,
                          vector (*sums)[BLOCK_VECTORS], const void *x, const float *w, int64_t q)
{
    const int64_t size = (int64_t)convrig_type_size(type);
    for (int64_t s = 0, column = q * problem->stride_w - problem->pad_left; s < problem->s;
         s++, column += problem->dilation_w, w += CONVRIG_C0) {
        if (pixels == 1 && (column < 0 || column >= problem->w))
            continue;
        const void *under = bytes_after(x, column * CONVRIG_C0 * size);
        KEEP_IN_REGISTER(under);
        FOR_EACH_PIXEL (i)
            FOR_EACH_VECTOR (v)
                sums[i][v] += load(w + v * LANES) *
                              load_as(type, under, i * problem->stride_w * CONVRIG_C0 + v * LANES);
    }
}

SPECIALISED void sum_pixels(uint64_t type, int pixels, const depthwise_rows *job,
                            const convrig_problem *problem, const depthwise_row *row, int64_t q)
{
    vector sums[ROW_PIXELS][BLOCK_VECTORS];
    FOR_EACH_PIXEL (i)
        FOR_EACH_VECTOR (v)
            sums[i][v] = load(row->bias + v * LANES);
    const void *inputs = job->x;
    const int64_t size = (int64_t)convrig_type_size(type);
    for (int64_t t = 0; t < row->depths; t++) {
        int64_t x = row->x + t * depth_step(problem);
        for (const float *w = row->w + t * problem->s * CONVRIG_C0; w < row->w_end;
             w += tap_row_step(problem), x += row_step(problem))
            add_taps(type, pixels, problem, sums, bytes_after(inputs, x * size), w, q);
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
SPECIALISED void sum_rows(uint64_t type, int64_t columns, const depthwise_rows *job)
{
    convrig_problem problem = *job->problem;
    problem.s = columns;
    const range inside = outputs_inside(width_of(&problem));
    for (row_walk walk = start_rows(job); walk.index < job->rows.end;) {
        const depthwise_row row = next_row(job, &problem, &walk);
        for (int64_t q = 0; q < problem.q;) {
            for (; q >= inside.begin && q + ROW_PIXELS <= inside.end; q += ROW_PIXELS)
                sum_pixels(type, ROW_PIXELS, job, &problem, &row, q);
            if (q < problem.q)
                sum_pixels(type, 1, job, &problem, &row, q++);
        }
    }
}

static void sum_any_rows(const depthwise_rows *job)
{
    const convrig_problem *problem = job->problem;
    if (problem->needs & CONVRIG_F32 && problem->s == 3)
        sum_rows(CONVRIG_F32, 3, job);
    else
        WITH_TYPE(sum_rows, convrig_input_type(problem), problem->s, job);
}

void ISA_NAME(depthwise)(const depthwise_rows *job)
{
    if (!ISA_NAME(sum_by_strips)(job))
        sum_any_rows(job);
    if (job->stream)
        stream_fence();
}
