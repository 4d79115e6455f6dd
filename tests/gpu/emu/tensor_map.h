/* What the emulator keeps in a CUtensorMap. Elements have 16 bits, and axes go innermost first. */
#ifndef EMU_TENSOR_MAP_H
#define EMU_TENSOR_MAP_H

#include <cuda.h>

namespace emu
{

constexpr int most_map_axes = 5, map_element_bytes = 2;

/* Not 0, so that a map that was never encoded shows. */
enum class MapKind : uint8_t { tiled = 1, im2col };

struct TensorMap {
    const char *address;
    uint64_t sizes[most_map_axes];
    uint64_t strides[most_map_axes - 1]; /* in bytes, from axis 1 on */
    uint16_t box[most_map_axes];         /* for im2col: the channels, then the pixels */
    int16_t lower_corner[3], upper_corner[3];
    uint8_t element_strides[most_map_axes];
    uint8_t rank;
    MapKind kind;
    bool is_swizzled;
};

static_assert(sizeof(TensorMap) <= sizeof(CUtensorMap));

} // namespace emu

#endif
