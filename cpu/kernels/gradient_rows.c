/* The depthwise weight gradient of the usual filters. See sliding_tile.
 *
 * A step takes the next `stride` columns of x, and the next pixel of dy. Each input is loaded once,
 * and meets the last few pixels of dy, which stay in registers. */
#include "kernels/gradient.h"
#include "kernels/vector.h"

/* What is known when a shape is compiled. */
typedef struct {
    uint64_t type;
    int width, stride, rows;
} form;

enum { MAX_WIDTH = 7, MAX_ROWS = 5 };

/* The registers hold the sums, the pixels of dy and one input. */
#define TILE_ROWS(width)                                                                           \
    ((width) == 3 ? 3 : SUM_REGISTERS > 12 ? ((width) == 5 ? 5 : 3) : ((width) == 5 ? 2 : 1))

#define FOR_EACH_ROW(r)                                                                            \
    UNROLLED                                                                                       \
    for (int(r) = 0; (r) < is.rows; (r)++)
#define FOR_EACH_COLUMN(s)                                                                         \
    UNROLLED                                                                                       \
    for (int(s) = 0; (s) < is.width; (s)++)

typedef struct {
    vector sums[MAX_ROWS][MAX_WIDTH];
    vector dy[MAX_WIDTH]; /* the step's own pixel, and then the ones before it */
    const char *x;        /* the step's first column, in the tile's first row */
    const char *next_dy;
    int64_t row_bytes, ahead;
} window;

SPECIALISED int64_t pixel_bytes(form is)
{
    return CONVRIG_C0 * (is.type == CONVRIG_F32 ? 4 : 2);
}

/* The last rows of x are the ones that no earlier row of dy saw. */
SPECIALISED void prefetch_ahead(form is, const window *at)
{
    __builtin_prefetch(bytes_after(at->next_dy, at->ahead >> (is.stride - 1) * 2));
    UNROLLED
    for (int64_t r = max(is.rows - is.stride, 0); r < is.rows; r++) {
        const void *row = bytes_after(at->x, r * at->row_bytes + at->ahead);
        __builtin_prefetch(row);
        if (is.stride * pixel_bytes(is) > CACHE_LINE)
            __builtin_prefetch(bytes_after(row, CACHE_LINE));
    }
}

/* `rows` has a bit for each row of taps that sees the image. */
SPECIALISED void take_step(form is, window *at, bool has_dy, range columns, uint32_t rows)
{
    UNROLLED
    for (int back = (is.width - 1) / is.stride; back > 0; back--)
        at->dy[back] = at->dy[back - 1];
    at->dy[0] = (vector){0};
    if (has_dy) {
        at->dy[0] = load_as(is.type, at->next_dy, 0);
        prefetch_ahead(is, at);
    }
    FOR_EACH_ROW (r) {
        const void *row = bytes_after(at->x, r * at->row_bytes);
        if (!(rows >> r & 1))
            continue;
        UNROLLED
        for (int64_t column = columns.begin; column < columns.end; column++) {
            vector input = load_as(is.type, row, column * CONVRIG_C0);
            UNROLLED
            for (int64_t s = column; s < is.width; s += is.stride)
                at->sums[r][s] = multiply_add(input, at->dy[s / is.stride], at->sums[r][s]);
        }
    }
    at->x = bytes_after(at->x, is.stride * pixel_bytes(is));
    at->next_dy = bytes_after(at->next_dy, pixel_bytes(is));
    KEEP_IN_REGISTER(at->x);
}

SPECIALISED void add_row(form is, window *at, const row_steps *steps, uint32_t rows)
{
    const range all = {0, is.stride};
    UNROLLED
    for (int back = 0; back < (is.width - 1) / is.stride; back++) {
        at->dy[back] = (vector){0};
        if (steps->earlier_dy >> back & 1)
            at->dy[back] = load_as(is.type, at->next_dy, -(1 + back) * CONVRIG_C0);
    }
    if (is.stride == 2 && steps->opening != NO_STEP)
        take_step(is, at, steps->opening == STEP_WITH_DY, (range){1, 2}, rows);
    NOT_UNROLLED
    for (int64_t left = steps->with_dy; left > 0; left--)
        take_step(is, at, true, all, rows);
    NOT_UNROLLED
    for (int64_t left = steps->without_dy; left > 0; left--)
        take_step(is, at, false, all, rows);
    if (is.stride == 2 && steps->closing != NO_STEP)
        take_step(is, at, steps->closing == STEP_WITH_DY, (range){0, 1}, rows);
}

SPECIALISED void slide_tile(form is, const sliding_tile *tile)
{
    window at;
    at.row_bytes = tile->tap_row_bytes;
    at.ahead = tile->ahead;
    FOR_EACH_ROW (r)
        FOR_EACH_COLUMN (s)
            at.sums[r][s] = (vector){0};
    const void *x = tile->x, *dy = tile->dy;
    for (const uint8_t *rows = tile->rows; rows < tile->rows_end; rows++) {
        at.x = x;
        at.next_dy = dy;
        READ_AGAIN();
        if (*rows == (1U << is.rows) - 1)
            add_row(is, &at, &tile->steps, ~0U);
        else if (is.rows > 1 && *rows)
            add_row(is, &at, &tile->steps, *rows);
        x = bytes_after(x, tile->x_row_bytes);
        dy = bytes_after(dy, tile->dy_row_bytes);
    }
    READ_AGAIN();
    FOR_EACH_ROW (r) {
        if (r >= tile->tap_rows)
            continue;
        float *to = tile->sums + r * tile->sum_row_stride;
        FOR_EACH_COLUMN (s) {
            store(to, load(to) + at.sums[r][s]);
            to += tile->sum_column_stride;
        }
    }
}

#define DEFINE_SHAPE(type, width, stride)                                                          \
    static void slide_##type##_##width##_##stride(const sliding_tile *tile)                        \
    {                                                                                              \
        slide_tile((form){CONVRIG_##type, width, stride, TILE_ROWS(width)}, tile);                 \
    }
#define NAME_SHAPE(type, width, stride) slide_##type##_##width##_##stride,
#define SHAPES(F, type)                                                                            \
    F(type, 3, 1) F(type, 3, 2) F(type, 5, 1) F(type, 5, 2) F(type, 7, 1) F(type, 7, 2)

SHAPES(DEFINE_SHAPE, F32)
SHAPES(DEFINE_SHAPE, F16)
SHAPES(DEFINE_SHAPE, BF16)

sliding_kernel ISA_NAME(sliding_product)(uint64_t type, int width, int stride)
{
    static sliding_function *const f32[] = {SHAPES(NAME_SHAPE, F32)};
    static sliding_function *const f16[] = {SHAPES(NAME_SHAPE, F16)};
    static sliding_function *const bf16[] = {SHAPES(NAME_SHAPE, BF16)};
    sliding_function *const *shapes = type == CONVRIG_F32 ? f32 : type == CONVRIG_F16 ? f16 : bf16;
    return (sliding_kernel){shapes[width - 3 + stride - 1], TILE_ROWS(width)};
}
