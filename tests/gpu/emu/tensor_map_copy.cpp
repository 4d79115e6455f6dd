/* Copies through tensor maps. They gather rows along the innermost axis, and pack them densely. */
#include "block.h"
#include "tensor_map.h"

#include <ptx_tma.cuh>

#include <cstring>

namespace
{

using emu::map_element_bytes;
using emu::TensorMap;

/* Static, since a fault does not unwind. */
std::vector<unsigned char> gathered;

TensorMap begin_copy(const CUtensorMap &encoded, emu::MapKind kind, int rank)
{
    TensorMap map;
    memcpy(&map, &encoded, sizeof map);
    if (map.kind != kind || map.rank != rank)
        emu::fault(cudaErrorLaunchFailure, "a copy's tensor map is not of its mode and rank");
    gathered.clear();
    return map;
}

/* What lies outside the tensor is zero. */
void gather_row(const TensorMap &map, const int64_t *at)
{
    size_t start = gathered.size();
    gathered.resize(start + size_t(map.box[0]) * map_element_bytes);
    if (at[0] * map_element_bytes % 16 != 0)
        emu::fault(cudaErrorMisalignedAddress, "a tensor copy starts inside 16 bytes");
    int64_t first = std::max<int64_t>(at[0], 0);
    int64_t bytes =
        (std::min(at[0] + map.box[0], int64_t(map.sizes[0])) - first) * map_element_bytes;
    const char *from = map.address + first * map_element_bytes;
    for (int axis = 1; axis < map.rank; axis++) {
        if (uint64_t(at[axis]) >= map.sizes[axis])
            return;
        from += at[axis] * map.strides[axis - 1];
    }
    if (bytes <= 0)
        return;
    if (!emu::is_device_memory(from, bytes))
        emu::fault(cudaErrorIllegalAddress, "a tensor map reaches outside device memory, at %p",
                   from);
    memcpy(&gathered[start + (first - at[0]) * map_element_bytes], from, bytes);
}

void end_copy(const TensorMap &map, uint32_t to, uint32_t barrier)
{
    if (to % (map.is_swizzled ? emu::swizzle_period : 128) != 0)
        emu::fault(cudaErrorMisalignedAddress, "a tensor copy to a misaligned place, at %u", to);
    for (uint32_t chunk = 0; map.is_swizzled && chunk < gathered.size(); chunk += 16)
        if (uint32_t other = emu::swizzle_32(chunk); other > chunk)
            std::swap_ranges(&gathered[chunk], &gathered[chunk] + 16, &gathered[other]);
    emu::start_bulk_copy(to, gathered, barrier);
}

} // namespace

void ptx::copy_tiled(uint32_t to, const CUtensorMap &encoded, const int (&start)[4],
                     uint32_t barrier)
{
    TensorMap map = begin_copy(encoded, emu::MapKind::tiled, 4);
    int64_t at[emu::most_map_axes] = {start[0]};
    for (at[3] = start[3]; at[3] < start[3] + map.box[3]; at[3] += map.element_strides[3])
        for (at[2] = start[2]; at[2] < start[2] + map.box[2]; at[2] += map.element_strides[2])
            for (at[1] = start[1]; at[1] < start[1] + map.box[1]; at[1] += map.element_strides[1])
                gather_row(map, at);
    end_copy(map, to, barrier);
}

void ptx::copy_im2col(uint32_t to, const CUtensorMap &encoded, const int (&start)[5],
                      const int (&offsets)[3], uint32_t barrier)
{
    constexpr int most_offset = 31;
    TensorMap map = begin_copy(encoded, emu::MapKind::im2col, 5);
    int64_t base[3], end[3], image = start[4];
    for (int axis = 0; axis < 3; axis++) {
        base[axis] = start[axis + 1];
        end[axis] = int64_t(map.sizes[axis + 1]) + map.upper_corner[axis];
        if (base[axis] < map.lower_corner[axis] || base[axis] >= end[axis])
            emu::fault(cudaErrorLaunchFailure, "an im2col copy starts outside its bounding box");
        if (offsets[axis] < 0 || offsets[axis] > most_offset)
            emu::fault(cudaErrorLaunchFailure, "an im2col offset of %d", offsets[axis]);
    }
    for (int pixel = 0; pixel < map.box[1]; pixel++) {
        const int64_t at[] = {start[0], base[0] + offsets[0], base[1] + offsets[1],
                              base[2] + offsets[2], image};
        gather_row(map, at);
        int axis = 0;
        for (; axis < 3 && (base[axis] += map.element_strides[axis + 1]) >= end[axis]; axis++)
            base[axis] = map.lower_corner[axis];
        image += axis == 3 ? map.element_strides[4] : 0;
    }
    end_copy(map, to, barrier);
}
