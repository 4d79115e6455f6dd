#include "hopper/schedule.cuh"

#include <optional>

namespace
{

/* The system keeps this much of a multiprocessor's shared memory for each block. */
constexpr int reserved_shared_bytes = 1024;
/* A swizzled operand starts at a multiple of this. */
constexpr int64_t operand_alignment = 256;
/* Resident weights must leave room for this many stages of x. */
constexpr int stages_beside_resident_weights = 4;
/* Padding to whole tiles can multiply the weights' size. */
constexpr int64_t max_packed_bytes = int64_t(1) << 30;

static_assert(x_ring_start % operand_alignment == 0);

/* Returns the number of tiles, which may overflow the schedule's int. */
int64_t cut_into_tiles(const Geometry &geometry, const TileShape &shape, int splits,
                       Schedule &schedule)
{
    schedule.slices = gemm_slices(geometry);
    schedule.step_slices = shape.step_slices;
    schedule.steps = ceil_div(schedule.slices, shape.step_slices);
    Split split = make_split(schedule.steps, splits);
    schedule.parts = make_divisor(split.parts);
    schedule.part_steps = split.steps;
    schedule.column_tiles = make_column_tiles(geometry, shape.columns);
    schedule.span_pixels = shape.within_images ? geometry.plane.value : geometry.pixels;
    schedule.span_tiles = make_divisor(ceil_div(schedule.span_pixels, shape.rows));
    return int64_t(geometry.pixels / schedule.span_pixels) * schedule.span_tiles.value *
           split.parts * schedule.column_tiles.count.value;
}

/* `sharing` tiles cover the same pixels. If the number of blocks is a multiple of that, all of a
 * block's tiles use the same weights, which can then stay resident. That is worth a few idle
 * multiprocessors, unless it adds a wave. */
void assign_to_blocks(int max_blocks, bool weights_fit, Schedule &schedule)
{
    int sharing = schedule.parts.value * schedule.column_tiles.count.value;
    int even_blocks = max_blocks / sharing * sharing;
    int waves = ceil_div(schedule.tiles, max_blocks);
    schedule.weights_resident =
        weights_fit && waves > 1 && int64_t(even_blocks) * waves >= schedule.tiles;
    schedule.blocks =
        schedule.weights_resident ? even_blocks : std::min(schedule.tiles, max_blocks);
}

std::optional<Schedule> make_schedule(const Geometry &geometry, const gpu_limits &gpu,
                                      const TileShape &shape, int splits)
{
    Schedule schedule;
    int64_t tiles = cut_into_tiles(geometry, shape, splits, schedule);
    int64_t room = (gpu.shared_bytes + reserved_shared_bytes) / shape.resident_blocks -
                   reserved_shared_bytes - x_ring_start;
    int64_t x_bytes = ceil_div(shape.x_stage_bytes, operand_alignment) * operand_alignment;
    int64_t w_bytes = w_step_bytes(shape.stage_slices, shape.columns);
    if (tiles >= axis_limit || 2 * (x_bytes + w_bytes) > room ||
        packed_bytes(schedule, shape) > max_packed_bytes)
        return std::nullopt;
    schedule.tiles = int(tiles);

    int64_t resident_bytes = schedule.part_steps * w_bytes;
    assign_to_blocks(gpu.multiprocessors * shape.resident_blocks,
                     resident_bytes + stages_beside_resident_weights * x_bytes <= room, schedule);
    int64_t stages =
        schedule.weights_resident ? (room - resident_bytes) / x_bytes : room / (x_bytes + w_bytes);
    schedule.stages = int(std::min<int64_t>(stages, max_stages));
    schedule.x_stage_bytes = int(x_bytes);
    schedule.w_start = x_ring_start + schedule.stages * schedule.x_stage_bytes;
    schedule.shared_bytes =
        schedule.w_start +
        int(schedule.weights_resident ? resident_bytes : schedule.stages * w_bytes);
    return schedule;
}

} // namespace

std::vector<Schedule> list_schedules(const Geometry &geometry, const gpu_limits &gpu,
                                     const TileShape &shape, int asked_splits)
{
    std::optional<Schedule> first = make_schedule(geometry, gpu, shape, std::max(asked_splits, 1));
    if (!first)
        return {};
    std::vector<Schedule> schedules = {*first};
    /* The most parts that still make one wave. */
    int splits = std::min(gpu.multiprocessors * shape.resident_blocks / first->tiles,
                          max_useful_splits(geometry));
    if (!asked_splits && splits > 1)
        schedules.push_back(*make_schedule(geometry, gpu, shape, splits));
    return schedules;
}
