/* How a persistent kernel assigns tiles to blocks, and divides its shared memory.
 *
 * Shared memory holds the barriers, then a ring of stages of x, then the weights. The weights are
 * in a ring of stages too, unless they are resident. A block loads resident weights during its
 * first tile, and keeps them. */
#ifndef CUDA_HOPPER_SCHEDULE_CUH
#define CUDA_HOPPER_SCHEDULE_CUH

#include "common/gpu.h"
#include "tensor_core/split.cuh"

#include <vector>

constexpr int max_stages = 16, barrier_bytes = 8, x_ring_start = 2 * max_stages * barrier_bytes;

/* What a kernel asks for on one problem. */
struct TileShape {
    int rows, columns, resident_blocks;
    int stage_slices; /* that a stage has room for */
    int step_slices;  /* that a step uses, unless it is the last */
    int64_t x_stage_bytes;
    bool within_images; /* no tile may span two images */
};

struct Work {
    int first_pixel, end_pixel;
    int column_tile, part;
    int first_step, end_step;
    TileChannels channels;
};

struct Schedule {
    int tiles, blocks; /* block b takes tiles b, b + blocks, and so on */
    ColumnTiles column_tiles;
    Divisor parts;
    /* A span is the pixels that are cut into tiles together: one image's, or all. */
    int span_pixels;
    Divisor span_tiles;
    int slices, step_slices, steps, part_steps;

    int stages, x_stage_bytes, w_start, shared_bytes;
    bool weights_resident;

    /* Columns vary fastest, so the blocks that read the same pixels run together. */
    __device__ __forceinline__ Work work(int tile, int rows) const
    {
        Work work;
        int in_span;
        int row_tile = parts.divide(column_tiles.count.divide(tile, work.column_tile), work.part);
        int span_start = span_tiles.divide(row_tile, in_span) * span_pixels;
        work.first_pixel = span_start + in_span * rows;
        work.end_pixel = min(work.first_pixel + rows, span_start + span_pixels);
        work.first_step = work.part * part_steps;
        work.end_step = min(work.first_step + part_steps, steps);
        work.channels = column_tiles.at(work.column_tile);
        return work;
    }

    __device__ __forceinline__ int slices_of(int step) const
    {
        return min(step_slices, slices - step * step_slices);
    }
};

/* Returns the schedule that the options ask for, or else those worth timing. Returns none if two
 * stages do not fit, or the problem is too large. */
std::vector<Schedule> list_schedules(const Geometry &geometry, const gpu_limits &gpu,
                                     const TileShape &shape, int asked_splits);

/* The weights of one step, for one column tile. */
__host__ __device__ constexpr int w_step_bytes(int stage_slices, int columns)
{
    return stage_slices * columns * slice_row_bytes;
}

inline int64_t packed_bytes(const Schedule &schedule, const TileShape &shape)
{
    return int64_t(schedule.column_tiles.count.value) * schedule.steps *
           w_step_bytes(shape.stage_slices, shape.columns);
}

#endif
