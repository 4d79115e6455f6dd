/* The transforms of Winograd's F(3x3, 4x4), in which a tile of dy is the filter. The points are 0,
 * 1, -1, 2, -2 and infinity. Each is one transform down the columns and the same along the rows. */
#include "kernels/gradient.h"
#include "kernels/vector.h"

enum { SIDE = TILE_SIDE + 2, TAPS = 3 };

#define FOR_EACH(i, count)                                                                         \
    UNROLLED                                                                                       \
    for (int(i) = 0; (i) < (count); (i)++)

SPECIALISED void x_to_points(const vector *in, vector *out)
{
    vector even_at_1 = in[4] - 4 * in[2], odd_at_1 = in[3] - 4 * in[1];
    vector even_at_2 = in[4] - in[2], odd_at_2 = in[3] - in[1];
    out[0] = 4 * (in[0] - in[2]) + even_at_2;
    out[1] = even_at_1 + odd_at_1;
    out[2] = even_at_1 - odd_at_1;
    out[3] = even_at_2 + 2 * odd_at_2;
    out[4] = even_at_2 - 2 * odd_at_2;
    out[5] = (in[5] - in[3]) - 4 * odd_at_2;
}

/* The values of the polynomial whose coefficients are `in`. */
SPECIALISED void dy_to_points(const vector *in, vector *out)
{
    vector even_at_1 = in[0] + in[2], odd_at_1 = in[1] + in[3];
    vector even_at_2 = in[0] + 4 * in[2], odd_at_2 = in[1] + 4 * in[3];
    out[0] = in[0];
    out[1] = even_at_1 + odd_at_1;
    out[2] = even_at_1 - odd_at_1;
    out[3] = even_at_2 + 2 * odd_at_2;
    out[4] = even_at_2 - 2 * odd_at_2;
    out[5] = in[3];
}

/* It gives 24 times the taps, so that the one division comes last. */
SPECIALISED void points_to_taps(const vector *in, vector *out)
{
    vector even_at_1 = in[1] + in[2], even_at_2 = in[3] + in[4];
    out[0] = 6 * in[0] - 4 * even_at_1 + even_at_2;
    out[1] = 2 * (in[3] - in[4]) - 4 * (in[1] - in[2]);
    out[2] = 24 * in[5] + 4 * (even_at_2 - even_at_1);
}

SPECIALISED void to_points(int side, const vector *in, vector *out)
{
    if (side == SIDE)
        x_to_points(in, out);
    else
        dy_to_points(in, out);
}

SPECIALISED void transform_tile(uint64_t type, int side, const void *first, int64_t row_bytes,
                                const tile_window *window, float *out, int64_t stride)
{
    vector half[SIDE][SIDE]; /* [column][point] */
    NOT_UNROLLED
    for (int column = 0; column < side; column++) {
        uint32_t rows = window->columns >> column & 1 ? window->rows : 0;
        vector in[SIDE];
        FOR_EACH (row, side) {
            in[row] = (vector){0};
            if (__builtin_expect(rows >> row & 1, 1))
                in[row] = load_as(type, bytes_after(first, row * row_bytes), column * CONVRIG_C0);
        }
        to_points(side, in, half[column]);
    }
    NOT_UNROLLED
    for (int row = 0; row < SIDE; row++) {
        vector in[SIDE], points[SIDE];
        FOR_EACH (column, side)
            in[column] = half[column][row];
        to_points(side, in, points);
        FOR_EACH (column, SIDE) {
            store(out, points[column]);
            out += stride;
        }
    }
}

SPECIALISED void transform_as(uint64_t type, int side, const tile_transform *job)
{
    const tile_transform copy = *job;
    const int64_t size = (int64_t)convrig_type_size(type);
    for (int64_t i = 0; i < copy.tiles; i++) {
        NOT_UNROLLED
        for (int lane = 0; lane < CONVRIG_C0; lane += LANES)
            transform_tile(type, side,
                           bytes_after(copy.block, copy.windows[i].offset + lane * size),
                           copy.row_bytes, &copy.windows[i], copy.points + i * CONVRIG_C0 + lane,
                           copy.point_stride);
    }
}

void ISA_NAME(transform_x)(uint64_t type, const tile_transform *job)
{
    WITH_TYPE(transform_as, type, SIDE, job);
}

void ISA_NAME(transform_dy)(uint64_t type, const tile_transform *job)
{
    WITH_TYPE(transform_as, type, TILE_SIDE, job);
}

SPECIALISED void store_taps_as(uint64_t type, const point_store *job)
{
    const point_store copy = *job;
    for (int64_t filter = 0; filter < copy.filters; filter++) {
        NOT_UNROLLED
        for (int lane = 0; lane < CONVRIG_C0; lane += LANES) {
            const float *sums = copy.sums + filter * copy.filter_stride + lane;
            vector half[SIDE][TAPS], in[SIDE], taps[TAPS]; /* [point][column] */
            FOR_EACH (row, SIDE) {
                FOR_EACH (column, SIDE) {
                    in[column] = load(sums);
                    sums += copy.point_stride;
                    KEEP_IN_REGISTER(sums);
                }
                points_to_taps(in, half[row]);
            }
            FOR_EACH (column, TAPS) {
                FOR_EACH (row, SIDE)
                    in[row] = half[row][column];
                points_to_taps(in, taps);
                FOR_EACH (row, TAPS)
                    store_as(type, copy.w,
                             (row * TAPS + column) * copy.tap_stride + filter * CONVRIG_C0 + lane,
                             keep_lanes(taps[row] * (1.0F / (24 * 24)), copy.channels - lane));
            }
        }
    }
}

void ISA_NAME(store_taps)(uint64_t type, const point_store *job)
{
    WITH_TYPE(store_taps_as, type, job);
}
