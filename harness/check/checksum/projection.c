#include "check/checksum/projection.h"

#include "base/numbers.h"

#include <math.h>

enum { LONGEST_DATA_RUN = 32 };
/* Few enough that a block and its sums stay in the first cache. */
enum { PIXELS = 128 };
enum { SMALLEST_PARALLEL_SOURCE = 1 << 18 };

/* The data along this dimension all meet the same filters. */
static conv_dim across_data(const direction_roles *roles)
{
    if (roles->summed != DIM_IMAGES)
        return DIM_IMAGES;
    return roles->across_filters == DIM_FILTERS ? DIM_CHANNELS : DIM_FILTERS;
}

static void choose_runs(const conv_problem *problem, int64_t runs[DIM_COUNT])
{
    const direction_roles *roles = problem_roles(problem);
    int64_t data = min64(problem_size(problem, across_data(roles)), LONGEST_DATA_RUN);
    int64_t whole_blocks = MOST_PROJECTED / data / CONVRIG_C0 * CONVRIG_C0;
    runs[DIM_GROUPS] = runs[roles->summed] = 1;
    runs[across_data(roles)] = data;
    runs[roles->across_filters] = min64(problem_size(problem, roles->across_filters), whole_blocks);
}

int64_t projection_terms(const conv_problem *problem)
{
    int64_t runs[DIM_COUNT] = {0};
    choose_runs(problem, runs);
    return runs[DIM_IMAGES] * runs[DIM_FILTERS] * runs[DIM_CHANNELS];
}

static void draw_weights(random_stream *stream, int64_t count, double *weights)
{
    int unused[2 * LEAST_WEIGHT];
    for (int i = 0; i < 2 * LEAST_WEIGHT; i++)
        unused[i] = i < LEAST_WEIGHT ? LEAST_WEIGHT + i : -i;
    for (int64_t i = 0; i < count; i++) {
        int64_t drawn = random_between(stream, i, 2 * LEAST_WEIGHT - 1);
        weights[i] = unused[drawn];
        unused[drawn] = unused[i];
    }
}

void projection_draw(projection *self, const conv_problem *problem, uint64_t key)
{
    random_stream stream = {.key = key};
    self->problem = problem;
    self->projected = *problem;
    choose_runs(problem, self->runs);
    for (conv_dim along = 0; along < DIM_COUNT; along++) {
        int64_t run = self->runs[along];
        problem_set_size(&self->projected, along, divide_up(problem_size(problem, along), run));
        self->weights[along][0] = 1;
        if (run > 1)
            draw_weights(&stream, run, self->weights[along]);
    }
}

double projection_norm(const projection *self)
{
    double product = 1;
    for (conv_dim along = 0; along < DIM_COUNT; along++) {
        double squares = 0;
        for (int64_t i = 0; i < self->runs[along]; i++)
            squares += self->weights[along][i] * self->weights[along][i];
        product *= squares;
    }
    return sqrt(product);
}

/* Indices along an axis of the source, which count through all groups. */
typedef struct {
    int64_t first, count;
    const double *weights;
} index_run;

static index_run run_at(const projection *self, conv_dim along, int64_t projected_index)
{
    int64_t size = problem_size(self->problem, along), runs = problem_size(&self->projected, along);
    int64_t start = projected_index % runs * self->runs[along];
    return (index_run){projected_index / runs * size + start,
                       min64(self->runs[along], size - start), self->weights[along]};
}

/* One thread's piece of work: some pixels of one projected plane or, where the channels are left
 * as they are, of one block of planes. */
typedef struct {
    index_run outers, channels;
    bool sums_channels;
    int64_t pixel, length;
} piece;

WIDE_VECTORS static void add_values(const float *values, int64_t count, double weight,
                                    double *restrict sums)
{
    for (int64_t i = 0; i < count; i++)
        sums[i] += weight * values[i];
}

WIDE_VECTORS static void add_lanes(const float *values, const pixel_block *block, double weight,
                                   const double *of_lane, double *restrict sums)
{
    enum { WIDTH = 4 };
    int64_t channels = block->channels, length = block->first.length;
    for (int64_t i = 0; channels == CONVRIG_C0 && i < length; i++) {
        double parts[WIDTH];
        const float *pixel = values + i * CONVRIG_C0;
#pragma omp simd
        for (int j = 0; j < WIDTH; j++)
            parts[j] = of_lane[j] * pixel[j] + of_lane[j + 4] * pixel[j + 4] +
                       (of_lane[j + 8] * pixel[j + 8] + of_lane[j + 12] * pixel[j + 12]);
        sums[i] += weight * (parts[0] + parts[2] + (parts[1] + parts[3]));
    }
    for (int64_t lane = 0; channels < CONVRIG_C0 && lane < channels; lane++)
        for (int64_t i = 0; i < length; i++)
            sums[i] += weight * of_lane[lane] * values[i * channels + lane];
}

/* `sums` go pixel by pixel, as a block's values do. */
static bool sum_piece(const projection_source *source, const piece *work, double *sums)
{
    const index_run *outers = &work->outers, *channels = &work->channels;
    float values[PIXELS * CONVRIG_C0];
    for (int64_t done = 0, lanes; done < channels->count; done += lanes) {
        int64_t channel = channels->first + done;
        lanes = min64(channels->count - done, CONVRIG_C0 - channel % CONVRIG_C0);
        for (int64_t i = 0; i < outers->count; i++) {
            pixel_block block = {{outers->first + i, channel, work->pixel, work->length}, lanes};
            tensor_read_block(source->values, &block, values);
            if (source->filter && !source->filter(source->context, &block, values))
                return false;
            if (work->sums_channels)
                add_lanes(values, &block, outers->weights[i], channels->weights + done, sums);
            else
                add_values(values, lanes * work->length, outers->weights[i], sums);
        }
    }
    return true;
}

static bool project_piece(const projection_source *source, const piece *work, int64_t plane_size,
                          double *plain)
{
    int64_t planes = work->sums_channels ? 1 : work->channels.count;
    double sums[PIXELS * CONVRIG_C0];
    memset(sums, 0, (size_t)(planes * work->length) * sizeof *sums);
    if (!sum_piece(source, work, sums))
        return false;
    for (int64_t plane = 0; plane < planes; plane++)
        for (int64_t i = 0; i < work->length; i++)
            plain[plane * plane_size + i] = sums[i * planes + plane];
    return true;
}

bool project_box(const projection *self, const projection_source *source, const box *part,
                 double *plain, int threads)
{
    const int64_t *start = part->start, *size = part->size;
    conv_dim outer_dim = tensor_outer_dim(self->problem, source->id);
    conv_dim channel_dim = tensor_channel_dim(self->problem, source->id);
    bool sums_channels = self->runs[channel_dim] > 1, ok = true;
    int64_t unit = sums_channels ? 1 : CONVRIG_C0, end = start[1] + size[1];
    box_stretches stretches = box_stretches_in(source->values, part);
    int64_t rows = stretches.count, width = stretches.length;
    bool large = box_elements(part) * self->runs[outer_dim] * self->runs[channel_dim] >=
                 SMALLEST_PARALLEL_SOURCE;
#pragma omp parallel for collapse(4) num_threads(threads) if (large) reduction(&& : ok)
    for (int64_t outer = 0; outer < size[0]; outer++) {
        for (int64_t index = start[1] / unit; index < divide_up(end, unit); index++) {
            for (int64_t row = 0; row < rows; row++) {
                for (int64_t column = 0; column < width; column += PIXELS) {
                    int64_t channel = max64(start[1], index * unit);
                    piece work = {run_at(self, outer_dim, start[0] + outer),
                                  run_at(self, channel_dim, channel), sums_channels,
                                  box_stretch_start(source->values, part, row) + column,
                                  min64(PIXELS, width - column)};
                    if (!sums_channels)
                        work.channels.count = min64(end, (index + 1) * unit) - channel;
                    int64_t plane = outer * size[1] + channel - start[1];
                    ok = ok && project_piece(source, &work, rows * width,
                                             plain + (plane * rows + row) * width + column);
                }
            }
        }
    }
    return ok;
}
