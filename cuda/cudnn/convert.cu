/* Conversions between NC1HWC0 and NHWC.
 *
 * A thread moves one unit: the widest access, up to 16 bytes, that divides a pixel's channels.
 * Threads follow the destination, so writes are contiguous. A block of one pixel is at least a
 * whole 32-byte sector, so reads waste none either, and no transpose in shared memory is needed. */
#include "common/fractal_z.cuh"
#include "common/launch.cuh"
#include "common/plain_problem.h"
#include "cudnn/kernels.h"

#include <convrig/half.h>
#include <convrig/layout.h>

namespace
{

/* Counted in units. */
struct Shape {
    int64_t images, pixels;
    int64_t channels; /* of a pixel in NHWC */
    int64_t blocks;
    int block_shift; /* log2 of a block's units */
};

template <typename Unit>
__global__ void to_nhwc_kernel(Shape shape, const Unit *__restrict__ from, Unit *__restrict__ to)
{
    int64_t units = shape.images * shape.pixels * shape.channels;
    for (int64_t index = first_item(); index < units; index += item_stride()) {
        int64_t position = index / shape.channels, channel = index - position * shape.channels;
        int64_t image = position / shape.pixels, pixel = position - image * shape.pixels;
        int64_t block = channel >> shape.block_shift, lane = channel - (block << shape.block_shift);
        int64_t plane = image * shape.blocks + block;
        to[index] = from[((plane * shape.pixels + pixel) << shape.block_shift) + lane];
    }
}

template <typename Unit>
__global__ void to_nc1hwc0_kernel(Shape shape, const Unit *__restrict__ from, Unit *__restrict__ to)
{
    int64_t units = (shape.images * shape.blocks * shape.pixels) << shape.block_shift;
    for (int64_t index = first_item(); index < units; index += item_stride()) {
        int64_t position = index >> shape.block_shift;
        int64_t lane = index - (position << shape.block_shift);
        int64_t plane = position / shape.pixels, pixel = position - plane * shape.pixels;
        int64_t image = plane / shape.blocks, block = plane - image * shape.blocks;
        int64_t channel = (block << shape.block_shift) + lane;
        Unit value = {};
        if (channel < shape.channels)
            value = from[(image * shape.pixels + pixel) * shape.channels + channel];
        to[index] = value;
    }
}

enum class Target { nhwc, nc1hwc0 };

template <typename Unit>
const char *convert_by(Target target, const image_shape &image, const void *from, void *to,
                       void *stream)
{
    constexpr int unit_bytes = sizeof(Unit);
    int64_t lanes = image.element_bytes == 1 ? 2 * CONVRIG_C0 : CONVRIG_C0;
    int block_units = int(lanes) * image.element_bytes / unit_bytes;
    Shape shape = {image.images, image.pixels, image.channels * image.element_bytes / unit_bytes,
                   ceil_div(image.channels, lanes), __builtin_ctz(block_units)};
    int64_t pixel_units = target == Target::nhwc ? shape.channels : shape.blocks * block_units;
    return launch(target == Target::nhwc ? to_nhwc_kernel<Unit> : to_nc1hwc0_kernel<Unit>,
                  item_grid(shape.images * shape.pixels * pixel_units), stream, shape,
                  static_cast<const Unit *>(from), static_cast<Unit *>(to));
}

const char *convert(Target target, const image_shape &image, const void *from, void *to,
                    void *stream)
{
    int64_t pixel_bytes = image.channels * image.element_bytes;
    if (pixel_bytes % 16 == 0)
        return convert_by<uint4>(target, image, from, to, stream);
    if (pixel_bytes % 8 == 0)
        return convert_by<uint2>(target, image, from, to, stream);
    if (pixel_bytes % 4 == 0)
        return convert_by<uint32_t>(target, image, from, to, stream);
    if (pixel_bytes % 2 == 0)
        return convert_by<uint16_t>(target, image, from, to, stream);
    return convert_by<uint8_t>(target, image, from, to, stream);
}

template <typename Word>
__global__ void weights_kernel(convrig_problem problem, int64_t count, const Word *from, Word *to)
{
    int64_t channels = problem.c / problem.groups;
    for (int64_t index = first_item(); index < count; index += item_stride()) {
        int64_t tap = index / channels, row = tap / problem.s, plane = row / problem.r;
        to[index] = from[convrig_w_offset_3d(&problem, plane / problem.t, index % channels,
                                             plane % problem.t, row % problem.r, tap % problem.s)];
    }
}

template <typename Word>
const char *convert_weights_by(const convrig_problem &problem, const void *from, void *to,
                               void *stream)
{
    int64_t count = problem.k * problem.t * problem.r * problem.s * (problem.c / problem.groups);
    return launch(weights_kernel<Word>, item_grid(count), stream, problem, count,
                  static_cast<const Word *>(from), static_cast<Word *>(to));
}

template <typename Word>
__global__ void gradient_kernel(convrig_problem problem, int64_t count, const Word *from, Word *to)
{
    int64_t channels = problem.c / problem.groups;
    for (int64_t index = first_item(); index < count; index += item_stride()) {
        Weight at = locate_weight(problem, index);
        int64_t tap = ((at.k * problem.t + at.t) * problem.r + at.r) * problem.s + at.s;
        to[index] = at.is_real ? from[tap * channels + at.c] : Word(0);
    }
}

template <typename Word>
const char *convert_gradient_by(const convrig_problem &problem, const void *from, void *to,
                                void *stream)
{
    int64_t count = fractal_z_elements(&problem);
    return launch(gradient_kernel<Word>, item_grid(count), stream, problem, count,
                  static_cast<const Word *>(from), static_cast<Word *>(to));
}

} // namespace

const char *convert_to_nhwc(image_shape shape, const void *nc1hwc0, void *nhwc, void *stream)
{
    return convert(Target::nhwc, shape, nc1hwc0, nhwc, stream);
}

const char *convert_to_nc1hwc0(image_shape shape, const void *nhwc, void *nc1hwc0, void *stream)
{
    return convert(Target::nc1hwc0, shape, nhwc, nc1hwc0, stream);
}

const char *convert_weights(const convrig_problem *problem, const void *fractal_z, void *krsc,
                            void *stream)
{
    if (convrig_input_type(problem) == CONVRIG_F32)
        return convert_weights_by<uint32_t>(plain_problem(problem), fractal_z, krsc, stream);
    if (problem->needs & CONVRIG_8_BIT)
        return convert_weights_by<uint8_t>(plain_problem(problem), fractal_z, krsc, stream);
    return convert_weights_by<uint16_t>(plain_problem(problem), fractal_z, krsc, stream);
}

const char *convert_weight_gradient(const convrig_problem *problem, const void *krsc,
                                    void *fractal_z, void *stream)
{
    if (convrig_output_type(problem) == CONVRIG_F32)
        return convert_gradient_by<uint32_t>(plain_problem(problem), krsc, fractal_z, stream);
    return convert_gradient_by<uint16_t>(plain_problem(problem), krsc, fractal_z, stream);
}
