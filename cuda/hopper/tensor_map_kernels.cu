/* The persistent kernels whose x comes through tensor maps. TMA pads and swizzles each slice, and
 * wgmma reads it where it lands. */
#include "hopper/kernels.cuh"
#include "hopper/persistent.cuh"
#include "hopper/tensor_map.cuh"

namespace
{

struct TensorMapInput {
    static constexpr int stage_slices = 4;
    static constexpr TermOrder term_order = TermOrder::natural;
    static constexpr bool overlaps_steps = true;

    struct Arguments {
        CUtensorMap maps[max_im2col_maps];
        bool is_tiled; /* and so has only the first map */
    };

    class Loader
    {
      public:
        __device__ __forceinline__ Loader(const Geometry &problem, const Arguments &given,
                                          const Work &work, int rows)
            : geometry(problem), input(given), corner(corner_of(problem, work.first_pixel)),
              first_block(work.channels.first_block), slice_bytes(rows * slice_row_bytes)
        {
        }

        __device__ __forceinline__ uint32_t bytes(int) const
        {
            return stage_slices * slice_bytes;
        }

        /* Slices that the step lacks are read from past the last block, and so are zeros. */
        __device__ __forceinline__ void load(uint32_t to, int first_slice, int slices,
                                             uint32_t barrier) const
        {
            if (input.is_tiled) {
                int in_plane = corner.h * geometry.w + corner.w;
                ptx::copy_tiled(to, input.maps[0],
                                {0, in_plane, first_block + first_slice, corner.n}, barrier);
                return;
            }
#pragma unroll 1
            for (int i = 0; i < stage_slices; i++) {
                int tap, s;
                int block = first_block + geometry.taps.divide(first_slice + i, tap);
                int r = geometry.s.divide(tap, s);
                int map = i < slices ? block / im2col_map_blocks : 0;
                int depth = i < slices ? block % im2col_map_blocks : im2col_map_blocks;
                ptx::copy_im2col(
                    to + i * slice_bytes, input.maps[map], {0, corner.w, corner.h, 0, corner.n},
                    {s * geometry.dilation_w, r * geometry.dilation_h, depth}, barrier);
            }
        }

      private:
        const Geometry &geometry;
        const Arguments &input;
        Corner corner;
        int first_block, slice_bytes;
    };

    class Multiplier
    {
      public:
        __device__ __forceinline__ Multiplier(const Geometry &, const Arguments &, const Work &,
                                              int rows, int warp)
            : own_start(warp * warp_rows / warpgroup_rows * warpgroup_rows * slice_row_bytes),
              slice_bytes(rows * slice_row_bytes)
        {
        }

        template <typename T, int Columns>
        __device__ __forceinline__ void start(float *sums, uint32_t x_address, uint64_t w,
                                              int) const
        {
            uint64_t x = describe_operand(x_address + own_start);
            ptx::wgmma_fence();
#pragma unroll
            for (int i = 0; i < stage_slices; i++)
                ptx::wgmma<T, Columns>(sums, moved(x, i * slice_bytes),
                                       moved(w, i * Columns * slice_row_bytes));
        }

      private:
        int own_start, slice_bytes;
    };
};

/* A box must not reach into the next group, where an infinity would meet our zero weights. */
bool tiled_takes(const Geometry &geometry)
{
    return tiled_map_takes(geometry) &&
           (geometry.groups == 1 || gemm_slices(geometry) % TensorMapInput::stage_slices == 0);
}

enum class Mode { im2col, tiled };

template <int Rows, int Columns, int ResidentBlocks>
Kernel instance(Mode mode)
{
    using Instance = PersistentKernel<TensorMapInput, Rows, Columns, ResidentBlocks>;
    constexpr int slices = TensorMapInput::stage_slices;
    bool is_tiled = mode == Mode::tiled;
    auto describe = [=](const Geometry &geometry, const void *x, TensorMapInput::Arguments &input) {
        input.is_tiled = is_tiled;
        return is_tiled ? make_tiled_map(geometry, x, Rows, slices, input.maps[0])
                        : make_im2col_maps(geometry, x, Rows, input.maps);
    };
    auto candidates = [=](const Geometry &geometry, const gpu_limits &gpu, int splits) {
        if (!gemm_takes(geometry) || !(is_tiled ? tiled_takes : im2col_maps_take)(geometry))
            return std::vector<Candidate>();
        TileShape shape = Instance::shape(slices, slices * Rows * slice_row_bytes, is_tiled);
        return Instance::candidates(geometry, gpu, splits, shape, describe);
    };
    return {(is_tiled ? "tiled-" : "im2col-") + tile_name(Rows, Columns), candidates};
}

} // namespace

void add_tensor_map_kernels(std::vector<Kernel> &kernels)
{
    /* Tile, resident blocks. */
    // clang-format off
    kernels.insert(kernels.end(), {
        instance<128, 256, 1>(Mode::im2col),
        instance<192, 128, 1>(Mode::im2col),
        instance<192,  64, 1>(Mode::im2col),
        instance<128,  64, 2>(Mode::im2col),
        instance<128, 256, 1>(Mode::tiled),
        instance<128,  64, 2>(Mode::tiled),
    });
    // clang-format on
}
