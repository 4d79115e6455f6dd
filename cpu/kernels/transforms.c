/* The input and output transforms of Winograd's F(4x4, 3x3), on the points 0, 1, -1, 2, -2 and
 * infinity. Each is one transform down the columns and the same along the rows. */
#include "common/numbers.h"
#include "kernels/kernels.h"
#include "kernels/vector.h"

enum { IN = WINOGRAD_INPUTS, OUT = WINOGRAD_OUTPUTS };

SPECIALISED void to_points(const float *in, int64_t in_step, float *out, int64_t out_step)
{
    vector d[IN];
    UNROLLED
    for (int i = 0; i < IN; i++)
        d[i] = load(in + i * in_step);
    vector even_at_1 = d[4] - 4 * d[2], odd_at_1 = d[3] - 4 * d[1];
    vector even_at_2 = d[4] - d[2], odd_at_2 = d[3] - d[1];
    store(out, 4 * (d[0] - d[2]) + even_at_2);
    store(out + out_step, even_at_1 + odd_at_1);
    store(out + 2 * out_step, even_at_1 - odd_at_1);
    store(out + 3 * out_step, even_at_2 + 2 * odd_at_2);
    store(out + 4 * out_step, even_at_2 - 2 * odd_at_2);
    store(out + 5 * out_step, (d[5] - d[3]) - 4 * odd_at_2);
}

SPECIALISED void from_points(const float *in, int64_t in_step, float *out, int64_t out_step)
{
    vector m[IN];
    UNROLLED
    for (int i = 0; i < IN; i++)
        m[i] = load(in + i * in_step);
    vector even_at_1 = m[1] + m[2], odd_at_1 = m[1] - m[2];
    vector even_at_2 = m[3] + m[4], odd_at_2 = m[3] - m[4];
    store(out, m[0] + even_at_1 + even_at_2);
    store(out + out_step, odd_at_1 + 2 * odd_at_2);
    store(out + 2 * out_step, even_at_1 + 4 * even_at_2);
    store(out + 3 * out_step, odd_at_1 + 8 * odd_at_2 + m[5]);
}

/* Six rows of six blocks. */
typedef struct {
    _Alignas(64) float at[IN][IN][CONVRIG_C0];
} square;

enum { ROW = IN * CONVRIG_C0 };

SPECIALISED void copy_inputs(uint64_t type, const convrig_call *call, int64_t plane, int64_t top,
                             int64_t left, square *out)
{
    const convrig_problem *problem = call->problem;
    for (int64_t h = top; h < top + IN; h++)
        for (int64_t w = left; w < left + IN; w++) {
            bool inside = h >= 0 && h < problem->h && w >= 0 && w < problem->w;
            int64_t from = plane + (h * problem->w + w) * CONVRIG_C0;
            for (int lane = 0; lane < CONVRIG_C0; lane += LANES)
                store(out->at[h - top][w - left] + lane,
                      inside ? load_as(type, call->x, from + lane) : (vector){0});
        }
}

void ISA_NAME(transform_input)(const winograd_block *job)
{
    const convrig_problem *problem = job->call->problem;
    uint64_t type = convrig_input_type(problem);
    int64_t stride = job->point_stride;
    for (int64_t t = 0; t < job->count; t++) {
        const winograd_tile *tile = &job->tiles[t];
        int64_t top = tile->p - problem->pad_top, left = tile->q - problem->pad_left;
        int64_t plane = convrig_x_offset(problem, tile->n, job->block * CONVRIG_C0, 0, 0);
        square copy, half;
        const float *in = copy.at[0][0];
        int64_t row = ROW;
        if (type == CONVRIG_F32 && top >= 0 && top + IN <= problem->h && left >= 0 &&
            left + IN <= problem->w) {
            row = problem->w * CONVRIG_C0;
            in = (const float *)job->call->x + plane + top * row + left * CONVRIG_C0;
        } else {
            WITH_TYPE(copy_inputs, type, job->call, plane, top, left, &copy);
        }
        for (int i = 0; i < ROW; i += LANES)
            to_points(in + i, row, (float *)half.at + i, ROW);
        for (int i = 0; i < IN; i++)
            for (int lane = 0; lane < CONVRIG_C0; lane += LANES)
                to_points((float *)half.at + i * ROW + lane, CONVRIG_C0,
                          job->points + i * IN * stride + t * CONVRIG_C0 + lane, stride);
    }
}

SPECIALISED void write_outputs(uint64_t type, const winograd_block *job, const winograd_tile *tile,
                               const square *sums, const float *bias, bool streamed)
{
    const convrig_problem *problem = job->call->problem;
    int64_t k = job->block * CONVRIG_C0, filters = problem->k - k;
    int64_t rows = min(OUT, problem->p - tile->p), columns = min(OUT, problem->q - tile->q);
    int64_t first = convrig_y_offset(problem, tile->n, k, tile->p, tile->q), q = problem->q;
    bool relu = problem->needs & CONVRIG_RELU;
    void *y = job->call->y;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++) {
            UNROLLED
            for (int lane = 0; lane < CONVRIG_C0; lane += LANES) {
                int64_t to = first + (i * q + j) * CONVRIG_C0 + lane;
                vector sum = load(sums->at[i][j] + lane) + load(bias + lane);
                sum = keep_lanes(relu ? rectify(sum) : sum, filters - lane);
                if (type == CONVRIG_F32 && streamed)
                    stream((float *)y + to, sum);
                else
                    store_as(type, y, to, sum);
            }
        }
}

void ISA_NAME(transform_output)(const winograd_block *job, const float *bias, bool streamed)
{
    int64_t stride = job->point_stride;
    for (int64_t t = 0; t < job->count; t++) {
        square half, sums;
        for (int j = 0; j < IN; j++)
            for (int lane = 0; lane < CONVRIG_C0; lane += LANES)
                from_points(job->points + j * stride + t * CONVRIG_C0 + lane, IN * stride,
                            (float *)half.at + j * CONVRIG_C0 + lane, ROW);
        for (int i = 0; i < OUT; i++)
            for (int lane = 0; lane < CONVRIG_C0; lane += LANES)
                from_points((float *)half.at + i * ROW + lane, CONVRIG_C0,
                            (float *)sums.at + i * ROW + lane, CONVRIG_C0);
        WITH_TYPE(write_outputs, convrig_output_type(job->call->problem), job, &job->tiles[t],
                  &sums, bias, streamed);
    }
}
