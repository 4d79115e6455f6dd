/* The persistent kernels that copy x as it lies, in strips, and need no tensor map.
 *
 * A stage holds the tile's strip for a few blocks of channels. Each lane picks its part of wgmma's
 * A out of that, tap by tap, and takes zeros for padding. So a 3x3 layer loads a pixel once and not
 * nine times, and every copy is long and contiguous. */
#include "hopper/kernels.cuh"
#include "hopper/persistent.cuh"
#include "hopper/strip.cuh"

namespace
{

template <int StageSlices>
struct StripInput {
    static constexpr int stage_slices = StageSlices;
    static constexpr TermOrder term_order = TermOrder::four_to_a_lane;
    /* The next step's A would overwrite registers that wgmma still reads. */
    static constexpr bool overlaps_steps = false;

    struct Arguments {
        const char *x;
        int strip_bytes; /* the room for one block's strip */
        /* For each slice of a stage: how far its tap is from the first, and its pixel in the stage
         * from the first slice's. */
        int down[StageSlices], across[StageSlices];
        uint32_t bytes_on[StageSlices];
    };

    class Loader
    {
      public:
        __device__ __forceinline__ Loader(const Geometry &problem, const Arguments &given,
                                          const Work &work, int)
            : geometry(problem), input(given),
              strip(strip_of(problem, work.first_pixel, work.end_pixel)),
              first_block(work.channels.first_block)
        {
        }

        __device__ __forceinline__ uint32_t bytes(int slices) const
        {
            return blocks_in(slices) * (strip.end - strip.first) * slice_row_bytes;
        }

        /* One copy for each image and block. */
        __device__ __forceinline__ void load(uint32_t to, int first_slice, int slices,
                                             uint32_t barrier) const
        {
            int image_pixels = geometry.h * geometry.w, blocks = blocks_in(slices);
            int block = first_block + blocks_in(first_slice);
#pragma unroll 1
            for (int n = strip.first_image, first = strip.first; first < strip.end; n++) {
                int end = min(strip.end, (n + 1) * image_pixels);
                int64_t plane = int64_t(n) * geometry.x_blocks + block;
#pragma unroll 1
                for (int i = 0; i < blocks && first < end; i++)
                    ptx::copy_bulk(
                        to + i * input.strip_bytes + (first - strip.first) * slice_row_bytes,
                        input.x + ((plane + i - n) * image_pixels + first) * slice_row_bytes,
                        (end - first) * slice_row_bytes, barrier);
                first = end;
            }
        }

      private:
        __device__ __forceinline__ int blocks_in(int slices) const
        {
            int remainder;
            return geometry.taps.divide(slices, remainder);
        }

        const Geometry &geometry;
        const Arguments &input;
        Strip strip;
        int first_block;
    };

    class Multiplier
    {
      public:
        __device__ __forceinline__ Multiplier(const Geometry &geometry, const Arguments &given,
                                              const Work &work, int, int warp)
            : input(given)
        {
            int strip_first = strip_of(geometry, work.first_pixel, work.end_pixel).first;
#pragma unroll
            for (int row = 0; row < 2; row++) {
                int pixel = lane_pixel(work, warp, row);
                Corner corner = corner_of(geometry, min(pixel, work.end_pixel - 1));
                /* This may wrap for a corner in the padding, and wraps back for a tap inside. */
                uint32_t number =
                    (uint32_t(corner.n) * geometry.h + corner.h) * geometry.w + corner.w;
                starts[row] = (number - strip_first) * slice_row_bytes + threadIdx.x % 4 * 8;
                in_image[row] = 0;
#pragma unroll
                for (int i = 0; i < StageSlices; i++)
                    in_image[row] |= uint32_t(is_in_image(geometry, corner.h + input.down[i],
                                                          corner.w + input.across[i]))
                                     << i;
            }
        }

        /* Each slice's A loads while the slice before it is multiplied. Slices past the end of the
         * step are zeros. */
        template <typename T, int Columns>
        __device__ __forceinline__ void start(float *sums, uint32_t x_address, uint64_t w,
                                              int slices)
        {
            uint32_t present = (1u << slices) - 1;
            load(0, x_address, present);
#pragma unroll
            for (int i = 0; i < StageSlices; i++) {
                if (i + 1 < StageSlices)
                    load(i + 1, x_address, present);
                ptx::pin_registers(a[i]);
                ptx::wgmma_fence();
                ptx::wgmma<T, Columns>(sums, a[i], moved(w, i * Columns * slice_row_bytes));
            }
        }

      private:
        __device__ __forceinline__ void load(int slice, uint32_t x_address, uint32_t present)
        {
#pragma unroll
            for (int row = 0; row < 2; row++) {
                uint2 channels = make_uint2(0, 0);
                if ((in_image[row] & present) >> slice & 1)
                    channels = ptx::load_shared_8(x_address + starts[row] + input.bytes_on[slice]);
                a[slice][row] = channels.x;
                a[slice][row + 2] = channels.y;
            }
        }

        const Arguments &input;
        uint32_t starts[2], in_image[2]; /* for each row; a bit for each slice */
        uint32_t a[StageSlices][4];
    };

    static void describe(const Geometry &geometry, const void *x, int strip_bytes, Arguments &input)
    {
        input.x = static_cast<const char *>(x);
        input.strip_bytes = strip_bytes;
        for (int i = 0; i < StageSlices; i++) {
            int tap, s;
            int block = geometry.taps.divide(i, tap);
            input.down[i] = geometry.s.divide(tap, s) * geometry.dilation_h;
            input.across[i] = s * geometry.dilation_w;
            input.bytes_on[i] =
                block * strip_bytes +
                (uint32_t(input.down[i]) * geometry.w + input.across[i]) * slice_row_bytes;
        }
    }
};

/* A stage holds every tap of as many blocks as it has room for. */
template <int StageSlices, int Rows, int Columns, int ResidentBlocks>
Kernel instance(const char *family, int min_taps, int max_taps)
{
    using Input = StripInput<StageSlices>;
    using Instance = PersistentKernel<Input, Rows, Columns, ResidentBlocks>;
    auto candidates = [=](const Geometry &problem, const gpu_limits &gpu, int splits) {
        int taps = problem.taps.value;
        std::vector<Candidate> listed;
        if (!gemm_takes(problem) || !strips_take(problem) || taps < min_taps || taps > max_taps)
            return listed;
        int64_t strip_bytes = std::max(longest_strip(problem, Rows), 1) * int64_t(slice_row_bytes);
        auto describe = [=](const Geometry &geometry, const void *x,
                            typename Input::Arguments &input) -> const char * {
            Input::describe(geometry, x, int(strip_bytes), input);
            return nullptr;
        };
        for (int blocks = std::min(StageSlices, gemm_slices(problem)) / taps;
             blocks > 0 && listed.empty(); blocks--) {
            TileShape shape =
                Instance::shape(blocks * taps, blocks * strip_bytes, /* within_images */ false);
            listed = Instance::candidates(problem, gpu, splits, shape, describe);
        }
        return listed;
    };
    return {family + tile_name(Rows, Columns), candidates};
}

template <int Rows, int Columns, int ResidentBlocks>
Kernel halo()
{
    return instance<9, Rows, Columns, ResidentBlocks>("halo-", 2, 9);
}

/* The widest tile has registers for only two slices of A. */
template <int Rows, int Columns, int ResidentBlocks>
Kernel bulk()
{
    return instance < Columns == 256 ? 2 : 4, Rows, Columns, ResidentBlocks > ("bulk-", 1, 1);
}

} // namespace

void add_strip_kernels(std::vector<Kernel> &kernels)
{
    /* Tile, resident blocks. */
    // clang-format off
    kernels.insert(kernels.end(), {
        halo<192, 128, 1>(),
        halo<192,  64, 1>(),
        halo<128,  64, 2>(),
        bulk<128, 256, 1>(),
        bulk<192, 128, 1>(),
        bulk<192,  64, 1>(),
    });
    // clang-format on
}
