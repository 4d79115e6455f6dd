/* What CuTe says of the hardware's layouts. It has a file of its own, since CuTe needs the real
 * toolkit's headers and the emulator replaces those. */
#ifndef TESTS_GPU_CUTE_LAYOUTS_H
#define TESTS_GPU_CUTE_LAYOUTS_H

#include <array>
#include <cstdint>

namespace cute_says
{

/* B counts as N rows of K columns. */
struct Place {
    int row, column;
};

/* Of a thread's element in a fragment: of a warp for mma, and of a warpgroup for wgmma. */
Place mma_a(int lane, int element);
Place mma_b(int lane, int element);
Place mma_sum(int lane, int element);
Place integer_mma_a(int lane, int element);
Place integer_mma_b(int lane, int element);
Place integer_mma_sum(int lane, int element);
Place wgmma_a(int thread, int element);
Place wgmma_sum(int columns, int thread, int element);

/* For ldmatrix.x4: the row is the lane that gave the address, and the column counts elements. */
Place loaded_from(int lane, int element);

/* The byte of an element in a K-major operand with the 32-byte swizzle, and its descriptor. */
uint32_t operand_offset(int row, int k);
uint64_t operand_descriptor(uint32_t address);

/* In the order W, H, D. */
struct Convolution {
    std::array<int, 3> image, filter, before, after, stride, dilation;
    int images;
};

struct Im2colBox {
    std::array<int, 3> lower_corner, upper_corner;
};

struct Im2colCopy {
    std::array<int, 5> start; /* C, W, H, D, N */
    std::array<int, 3> offsets;
};

Im2colBox im2col_box(const Convolution &problem);
/* What CUTLASS hands TMA for the column that starts at an output pixel, at one tap. */
Im2colCopy im2col_copy(const Convolution &problem, int pixel, const std::array<int, 3> &tap);

} // namespace cute_says

#endif
