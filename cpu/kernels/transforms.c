/* Winograd's transforms along one axis, for 4 to 8 points. The points are the first of the pairs
 * +-1, +-2 and +-1/2, then 0 if the count is even, and last infinity. A single point copies. */
#include "kernels/transforms.h"

#include "kernels/vector.h"

#define FOR_EACH(i, count)                                                                         \
    UNROLLED                                                                                       \
    for (int(i) = 0; (i) < (count); (i)++)

enum { MAX_PAIRS = (MAX_POINTS - 1) / 2 };

/* `factor` is a constant. */
SPECIALISED vector add_times(float factor, vector value, vector sum)
{
    if (factor == 1 || factor == -1)
        return factor > 0 ? sum + value : sum - value;
    return multiply_add(broadcast(&factor), value, sum);
}

/* Multiplies out (x^2 - a^2) over the pairs but `left_out`, and applies that polynomial to every
 * other input. Its coefficients are constants once this is inlined. */
SPECIALISED vector apply_pairs(int pairs, int left_out, const vector *in)
{
    float of_power[MAX_PAIRS + 1] = {1};
    int degree = 0;
    FOR_EACH (pair, pairs) {
        if (pair == left_out)
            continue;
        degree++;
        FOR_EACH (down, MAX_PAIRS + 1) {
            int i = MAX_PAIRS - down;
            of_power[i] =
                (i ? of_power[i - 1] : 0) - pair_point(pair) * pair_point(pair) * of_power[i];
        }
    }
    vector sum = in[2 * degree];
    FOR_EACH (i, degree)
        sum = add_times(of_power[i], in[2 * i], sum);
    return sum;
}

/* A point's value is the inputs under the polynomial whose roots are all the other points. */
SPECIALISED void inputs_to_points(int points, const vector *in, vector *out)
{
    const int pairs = (points - 1) / 2, has_zero = points % 2 == 0;
    FOR_EACH (pair, pairs) {
        vector even = apply_pairs(pairs, pair, in + has_zero);
        vector odd = apply_pairs(pairs, pair, in + has_zero + 1);
        out[2 * pair] = add_times(pair_point(pair), even, odd);
        out[2 * pair + 1] = add_times(-pair_point(pair), even, odd);
    }
    if (has_zero)
        out[points - 2] = apply_pairs(pairs, -1, in);
    out[points - 1] = apply_pairs(pairs, -1, in + has_zero);
}

/* Output i is the sum of each point's value times the point to the power of i. Infinity adds only
 * to the last. */
SPECIALISED void points_to_outputs(int points, int outputs, const vector *in, vector *out)
{
    const int pairs = (points - 1) / 2;
    float powers[MAX_PAIRS] = {1, 1, 1};
    FOR_EACH (i, outputs) {
        FOR_EACH (pair, pairs) {
            vector both = i % 2 ? in[2 * pair] - in[2 * pair + 1] : in[2 * pair] + in[2 * pair + 1];
            out[i] = pair ? add_times(powers[pair], both, out[i]) : both;
            powers[pair] *= pair_point(pair);
        }
    }
    if (points % 2 == 0)
        out[0] += in[points - 2];
    if (pairs)
        out[outputs - 1] += in[points - 1];
    else
        out[0] = in[0];
}

#define FOR_EACH_VECTOR(lane)                                                                      \
    NOT_UNROLLED                                                                                   \
    for (int(lane) = 0; (lane) < CONVRIG_C0; (lane) += LANES)

/* The tile is a copy, since a vector's store may alias anything. */
SPECIALISED void inputs_down(uint64_t type, int points, bool all_inside, tile_inputs tile,
                             half_tile *to)
{
    const int64_t size = (int64_t)convrig_type_size(type);
    NOT_UNROLLED
    for (int64_t j = tile.columns.begin; j < tile.columns.end; j++)
        FOR_EACH_VECTOR (lane) {
            vector in[MAX_POINTS], out[MAX_POINTS];
            const void *at = bytes_after(tile.first, (j * tile.column_step + lane) * size);
            FOR_EACH (i, points) {
                in[i] = all_inside || within(tile.rows, i) ? load_as(type, at, 0) : (vector){0};
                at = bytes_after(at, tile.row_step * size);
                KEEP_IN_REGISTER(at);
            }
            inputs_to_points(points, in, out);
            FOR_EACH (i, points)
                store(to->at[i][j] + lane, out[i]);
        }
}

SPECIALISED void inputs_across(int points, const half_tile *from, int rows, float *to,
                               int64_t stride)
{
    NOT_UNROLLED
    for (int i = 0; i < rows; i++, to += points * stride)
        FOR_EACH_VECTOR (lane) {
            vector in[MAX_POINTS], out[MAX_POINTS];
            FOR_EACH (j, points)
                in[j] = load(from->at[i][j] + lane);
            inputs_to_points(points, in, out);
            float *at = to + lane;
            FOR_EACH (j, points) {
                KEEP_IN_REGISTER(at);
                store(at, out[j]);
                at += j + 1 < points ? stride : 0;
            }
        }
}

/* It prefetches the tile after next. */
SPECIALISED void sums_down(int outputs, int points, const float *from, int64_t stride, int columns,
                           half_tile *to)
{
    NOT_UNROLLED
    for (int j = 0; j < columns; j++, from += stride)
        FOR_EACH_VECTOR (lane) {
            vector in[MAX_POINTS], out[MAX_POINTS];
            const float *at = from + lane;
            FOR_EACH (i, points) {
                KEEP_IN_REGISTER(at);
                in[i] = load(at);
                __builtin_prefetch(bytes_after(at, 2 * CACHE_LINE));
                at += i + 1 < points ? columns * stride : 0;
            }
            points_to_outputs(points, outputs, in, out);
            FOR_EACH (i, outputs)
                store(to->at[i][j] + lane, out[i]);
        }
}

SPECIALISED void sums_across(int outputs, int points, const half_tile *from, int rows, float *to)
{
    NOT_UNROLLED
    for (int i = 0; i < rows; i++, to += SUM_ROW)
        FOR_EACH_VECTOR (lane) {
            vector in[MAX_POINTS], out[MAX_POINTS];
            FOR_EACH (j, points)
                in[j] = load(from->at[i][j] + lane);
            points_to_outputs(points, outputs, in, out);
            FOR_EACH (j, outputs)
                store(to + j * CONVRIG_C0 + lane, out[j]);
        }
}

/* Calls `function` with `outputs` as a constant first argument. There are fewer than points. */
#define CASE(count, function, points, ...)                                                         \
    case count:                                                                                    \
        if ((count) < (points))                                                                    \
            function(count, points, __VA_ARGS__);                                                  \
        break;
#define WITH_OUTPUTS(function, outputs, points, ...)                                               \
    switch (outputs) {                                                                             \
        CASE(2, function, points, __VA_ARGS__)                                                     \
        CASE(3, function, points, __VA_ARGS__)                                                     \
        CASE(4, function, points, __VA_ARGS__)                                                     \
        CASE(5, function, points, __VA_ARGS__)                                                     \
        CASE(6, function, points, __VA_ARGS__)                                                     \
        CASE(7, function, points, __VA_ARGS__)                                                     \
    default:                                                                                       \
        if ((points) == 1)                                                                         \
            function(1, 1, __VA_ARGS__);                                                           \
    }

#define DEFINE_TRANSFORM(points)                                                                   \
    static void inputs_down_##points(const tile_inputs *in, half_tile *out)                        \
    {                                                                                              \
        if (length(in->rows) == (points))                                                          \
            WITH_TYPE(inputs_down, in->type, points, true, *in, out);                              \
        else                                                                                       \
            WITH_TYPE(inputs_down, in->type, points, false, *in, out);                             \
    }                                                                                              \
    static void inputs_across_##points(const half_tile *in, int rows, float *out, int64_t stride)  \
    {                                                                                              \
        inputs_across(points, in, rows, out, stride);                                              \
    }                                                                                              \
    static void sums_down_##points(const float *in, int64_t stride, int columns, int outputs,      \
                                   half_tile *out)                                                 \
    {                                                                                              \
        WITH_OUTPUTS(sums_down, outputs, points, in, stride, columns, out);                        \
    }                                                                                              \
    static void sums_across_##points(const half_tile *in, int rows, int outputs, float *out)       \
    {                                                                                              \
        WITH_OUTPUTS(sums_across, outputs, points, in, rows, out);                                 \
    }
#define TRANSFORM(points)                                                                          \
    [points] = {inputs_down_##points, inputs_across_##points, sums_down_##points,                  \
                sums_across_##points}

DEFINE_TRANSFORM(1)
DEFINE_TRANSFORM(4)
DEFINE_TRANSFORM(5)
DEFINE_TRANSFORM(6)
DEFINE_TRANSFORM(7)
DEFINE_TRANSFORM(8)

const point_transform ISA_NAME(transforms)[MAX_POINTS + 1] = {
    TRANSFORM(1), TRANSFORM(4), TRANSFORM(5), TRANSFORM(6), TRANSFORM(7), TRANSFORM(8)};
