/* Depthwise layers, whose products are lane by lane. They are bound by memory, so rows are taken in
 * the order in which they lie there. */
#include "kernels/kernels.h"
#include "kernels/vector.h"

enum { TILE_PIXELS = BLOCK_VECTORS > 2 ? 2 : 4, FETCH_AHEAD = 2048 /* bytes */ };

#define FOR_EACH_PIXEL(i)                                                                          \
    UNROLLED                                                                                       \
    for (int(i) = 0; (i) < pixels; (i)++)
#define FOR_EACH_VECTOR(v)                                                                         \
    UNROLLED                                                                                       \
    for (int(v) = 0; (v) < BLOCK_VECTORS; (v)++)

/* One row of outputs in one block of channels. Offsets count elements. */
typedef struct {
    const void *x;
    int64_t x_row; /* under the first row of taps that is inside the image */
    int64_t x_row_step, width, left, stride, dilation;
    const float *w, *w_end; /* those rows of taps */
    int64_t columns;
    int64_t outputs;
    range inside; /* the outputs that see no padding at the sides */
    const float *bias;
    void *y;
    uint64_t y_type;
    int64_t y_row, filters;
    bool fetch, relu, stream, plain; /* plain: a whole block of f32 */
} output_row;

typedef vector block_sums[BLOCK_VECTORS];

/* Takes a copy of the row, so that the caller's can stay in registers. */
static __attribute__((noinline)) void finish_pixels(output_row row, int64_t q, int pixels,
                                                    const float *sums)
{
    for (int lane = 0; lane < pixels * CONVRIG_C0; lane += LANES) {
        vector sum = keep_lanes(load(sums + lane), row.filters - lane % CONVRIG_C0);
        store_as(row.y_type, row.y, row.y_row + q * CONVRIG_C0 + lane, sum);
    }
}

SPECIALISED void write_pixels(int pixels, const output_row *row, int64_t q, block_sums *sums)
{
    float copy[TILE_PIXELS * CONVRIG_C0];
    float *y = row->plain ? (float *)row->y + row->y_row + q * CONVRIG_C0 : copy;
    if (row->relu) {
        FOR_EACH_PIXEL (i)
            FOR_EACH_VECTOR (v)
                sums[i][v] = rectify(sums[i][v]);
    }
    if (row->plain && row->stream) {
        FOR_EACH_PIXEL (i)
            FOR_EACH_VECTOR (v)
                stream(y + i * CONVRIG_C0 + v * LANES, sums[i][v]);
        return;
    }
    FOR_EACH_PIXEL (i)
        FOR_EACH_VECTOR (v)
            store(y + i * CONVRIG_C0 + v * LANES, sums[i][v]);
    if (!row->plain)
        finish_pixels(*row, q, pixels, copy);
}

SPECIALISED void start_sums(int pixels, const output_row *row, block_sums *sums)
{
    FOR_EACH_PIXEL (i)
        FOR_EACH_VECTOR (v)
            sums[i][v] = load(row->bias + v * LANES);
}

/* Any filter. A tile of several pixels sees no padding at the sides. */
SPECIALISED void sum_pixels(uint64_t type, int pixels, const output_row *row, int64_t q)
{
    int64_t first = q * row->stride + row->left, x = row->x_row;
    block_sums sums[TILE_PIXELS];
    start_sums(pixels, row, sums);
    for (const float *w = row->w; w < row->w_end; x += row->x_row_step)
        for (int64_t s = 0, column = first; s < row->columns;
             s++, column += row->dilation, w += CONVRIG_C0) {
            if (pixels == 1 && (column < 0 || column >= row->width))
                continue;
            FOR_EACH_PIXEL (i)
                FOR_EACH_VECTOR (v)
                    sums[i][v] += load(w + v * LANES) *
                                  load_as(type, row->x,
                                          x + (column + i * row->stride) * CONVRIG_C0 + v * LANES);
        }
    write_pixels(pixels, row, q, sums);
}

SPECIALISED void sum_row(uint64_t type, const output_row *row)
{
    for (int64_t q = 0; q < row->outputs;) {
        for (; q >= row->inside.begin && q + TILE_PIXELS <= row->inside.end; q += TILE_PIXELS)
            sum_pixels(type, TILE_PIXELS, row, q);
        if (q < row->outputs)
            sum_pixels(type, 1, row, q++);
    }
}

/* Three adjacent columns of taps on f32. Only the row's first and last pixel may see padding. */
SPECIALISED void sum_three_wide(int stride, bool first_padded, bool last_padded,
                                const output_row *row, int64_t q)
{
    const int pixels = TILE_PIXELS;
    const float *x = bytes_after(row->x, (row->x_row + (q * stride + row->left) * CONVRIG_C0) * 4);
    block_sums sums[TILE_PIXELS];
    start_sums(pixels, row, sums);
    /* Each row of outputs needs `stride` new rows of inputs. */
    for (int j = 0; j < stride && row->fetch; j++) {
        UNROLLED
        for (int i = 0; i < pixels * stride; i++)
            __builtin_prefetch(
                bytes_after(x, ((3 + j) * row->x_row_step + i * CONVRIG_C0) * 4 + FETCH_AHEAD));
    }
    for (const float *w = row->w; w < row->w_end;
         w += 3 * CONVRIG_C0, x = bytes_after(x, row->x_row_step * 4)) {
        UNROLLED
        for (int s = 0; s < 3; s++) {
            KEEP_IN_REGISTER(x); /* so that each load is part of its multiplication */
            FOR_EACH_VECTOR (v) {
                vector weights = load(w + s * CONVRIG_C0 + v * LANES);
                FOR_EACH_PIXEL (i)
                    if (!(first_padded && i == 0 && s == 0) &&
                        !(last_padded && i == pixels - 1 && s == 2))
                        sums[i][v] += weights * load(x + (i * stride + s) * CONVRIG_C0 + v * LANES);
            }
        }
    }
    write_pixels(pixels, row, q, sums);
}

/* The last tile may overlap the one before it. */
SPECIALISED void sum_three_wide_row(int stride, const output_row *row)
{
    int64_t q = 0, last = row->outputs - TILE_PIXELS;
    if (row->inside.begin > 0) {
        sum_three_wide(stride, true, false, row, 0);
        q = TILE_PIXELS;
    }
    bool last_padded = row->inside.end < row->outputs;
    for (; q < (last_padded ? last : row->outputs); q += TILE_PIXELS)
        sum_three_wide(stride, false, false, row, smaller(q, last));
    if (last_padded)
        sum_three_wide(stride, false, true, row, last);
}

SPECIALISED void sum_rows(uint64_t type, int three_wide_stride, const depthwise_rows *job)
{
    const convrig_problem *problem = job->call->problem;
    int64_t reach = (problem->s - 1) * problem->dilation_w, blocks = convrig_blocks(problem->k);
    output_row row = {
        .x = job->call->x,
        .x_row_step = problem->dilation_h * problem->w * CONVRIG_C0,
        .width = problem->w,
        .left = -problem->pad_left,
        .stride = problem->stride_w,
        .dilation = problem->dilation_w,
        .columns = problem->s,
        .outputs = problem->q,
        .inside = {parts(problem->pad_left, problem->stride_w),
                   smaller(parts(problem->w + problem->pad_left - reach, problem->stride_w),
                           problem->q)},
        .fetch = job->fetch,
        .y = job->call->y,
        .y_type = convrig_output_type(problem),
        .relu = problem->needs & CONVRIG_RELU,
        .stream = job->stream};
    int64_t plane = job->rows.begin / problem->p, p = job->rows.begin % problem->p;
    int64_t block = plane % blocks, tap_row = problem->s * CONVRIG_C0;
    for (int64_t index = job->rows.begin; index < job->rows.end; index++) {
        int64_t top = p * problem->stride_h - problem->pad_top;
        range taps = {0, problem->r};
        while (taps.begin < taps.end && top + taps.begin * problem->dilation_h < 0)
            taps.begin++;
        while (taps.begin < taps.end && top + (taps.end - 1) * problem->dilation_h >= problem->h)
            taps.end--;
        row.x_row =
            (plane * problem->h + top + taps.begin * problem->dilation_h) * problem->w * CONVRIG_C0;
        row.w = job->w + (block * problem->r + taps.begin) * tap_row;
        row.w_end = row.w + length(taps) * tap_row;
        row.bias = job->bias + block * CONVRIG_C0;
        row.y_row = index * problem->q * CONVRIG_C0;
        row.filters = problem->k - block * CONVRIG_C0;
        row.plain = row.y_type == CONVRIG_F32 && row.filters >= CONVRIG_C0;

        if (three_wide_stride)
            sum_three_wide_row(three_wide_stride, &row);
        else
            sum_row(type, &row);
        if (++p == problem->p) {
            p = 0;
            plane++;
            block = block + 1 < blocks ? block + 1 : 0;
        }
    }
}

void ISA_NAME(depthwise)(const depthwise_rows *job)
{
    const convrig_problem *problem = job->call->problem;
    bool three = problem->needs & CONVRIG_F32 && problem->s == 3 && problem->dilation_w == 1 &&
                 problem->pad_left <= 1 && problem->pad_right <= 1 && problem->q > TILE_PIXELS;
    if (three && problem->stride_w == 1)
        sum_rows(CONVRIG_F32, 1, job);
    else if (three && problem->stride_w == 2)
        sum_rows(CONVRIG_F32, 2, job);
    else
        WITH_TYPE(sum_rows, convrig_input_type(problem), 0, job);
    if (job->stream)
        stream_fence();
}
