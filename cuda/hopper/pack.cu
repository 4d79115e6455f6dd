#include "hopper/pack.cuh"

namespace
{

__global__ void pack_kernel(Geometry geometry, Schedule schedule, int stage_slices, int rows,
                            TermOrder order, const uint4 *w, char *packed)
{
    int columns = schedule.column_tiles.columns;
    for (int64_t row = first_item(); row < rows; row += item_stride()) {
        int column = int(row % columns), in_stage = int(row / columns % stage_slices);
        int stage = int(row / columns / stage_slices), step = stage % schedule.steps;
        TileChannels channels = schedule.column_tiles.at(stage / schedule.steps);
        int channel = channels.first + channel_of_column(column);
        uint4 low = make_uint4(0, 0, 0, 0), high = low;
        if (in_stage < schedule.slices_of(step) && channel < channels.end) {
            int64_t slice = step * schedule.step_slices + in_stage;
            const uint4 *from = w + 2 * (slice * geometry.y_blocks * CONVRIG_C0 + channel);
            low = from[0];
            high = from[1];
        }
        bool natural = order == TermOrder::natural;
        ptx::store_16(packed + swizzled(int(row), 0),
                      natural ? low : make_uint4(low.x, low.z, high.x, high.z));
        ptx::store_16(packed + swizzled(int(row), 1),
                      natural ? high : make_uint4(low.y, low.w, high.y, high.w));
    }
}

} // namespace

const char *pack_for_tiles(const Geometry &geometry, const Schedule &schedule,
                           const TileShape &shape, TermOrder order, const void *w, void *packed,
                           void *stream)
{
    int rows = int(packed_bytes(schedule, shape) / slice_row_bytes);
    return launch(pack_kernel, item_grid(rows), stream, geometry, schedule, shape.stage_slices,
                  rows, order, static_cast<const uint4 *>(w), static_cast<char *>(packed));
}
