#include "cute_layouts.h"

#include <cute/tensor.hpp>

#include <cute/atom/copy_traits_sm90_im2col.hpp>
#include <cutlass/conv/collective/detail.hpp>

using namespace cute;

namespace
{

using cute_says::Convolution;
using cute_says::Place;

/* A fragment's layout gives an index that runs down the columns. */
template <typename Layout>
Place place_in(int rows, int thread, int element)
{
    int index = Layout{}(thread, element);
    return {index % rows, index / rows};
}

using Mma = MMA_Traits<SM80_16x8x16_F32F16F16F32_TN>;
using IntegerMma = MMA_Traits<SM80_16x8x32_S32U8S8S32_TN>;
using K = std::integral_constant<GMMA::Major, GMMA::Major::K>;

auto operand_layout()
{
    return tile_to_shape(GMMA::Layout_K_SW32_Atom<half_t>{}, Shape<_256, _16>{});
}

auto cutlass_problem(const Convolution &c)
{
    auto outermost_first = [](const std::array<int, 3> &whd) {
        return cute::array<int, 3>{whd[2], whd[1], whd[0]};
    };
    return cutlass::conv::ConvProblemShape<cutlass::conv::Operator::kFprop, 3>(
        cutlass::conv::Mode::kCrossCorrelation,
        cute::array<int, 5>{c.images, c.image[2], c.image[1], c.image[0], 16},
        cute::array<int, 5>{16, c.filter[2], c.filter[1], c.filter[0], 16},
        outermost_first(c.before), outermost_first(c.after), outermost_first(c.stride),
        outermost_first(c.dilation), 1);
}

template <typename Array>
auto as_tuple(const Array &three)
{
    return make_tuple(three[0], three[1], three[2]);
}

} // namespace

Place cute_says::mma_a(int lane, int element)
{
    return place_in<Mma::ALayout>(16, lane, element);
}

Place cute_says::mma_b(int lane, int element)
{
    return place_in<Mma::BLayout>(8, lane, element);
}

Place cute_says::mma_sum(int lane, int element)
{
    return place_in<Mma::CLayout>(16, lane, element);
}

Place cute_says::integer_mma_a(int lane, int element)
{
    return place_in<IntegerMma::ALayout>(16, lane, element);
}

Place cute_says::integer_mma_b(int lane, int element)
{
    return place_in<IntegerMma::BLayout>(8, lane, element);
}

Place cute_says::integer_mma_sum(int lane, int element)
{
    return place_in<IntegerMma::CLayout>(16, lane, element);
}

Place cute_says::wgmma_a(int thread, int element)
{
    using Traits = MMA_Traits<SM90_64x64x16_F32F16F16_RS<K::value, K::value>>;
    return place_in<Traits::ALayout>(64, thread, element);
}

Place cute_says::wgmma_sum(int columns, int thread, int element)
{
    using Narrow = MMA_Traits<SM90_64x64x16_F32F16F16_SS<K::value, K::value>>;
    using Middle = MMA_Traits<SM90_64x128x16_F32F16F16_SS<K::value, K::value>>;
    using Wide = MMA_Traits<SM90_64x256x16_F32F16F16_SS<K::value, K::value>>;
    return columns == 64    ? place_in<Narrow::CLayout>(64, thread, element)
           : columns == 128 ? place_in<Middle::CLayout>(64, thread, element)
                            : place_in<Wide::CLayout>(64, thread, element);
}

Place cute_says::loaded_from(int lane, int element)
{
    /* These layouts count bits. */
    using Traits = Copy_Traits<SM75_U32x4_LDSM_N>;
    int source = right_inverse(Traits::SrcLayout{})(Traits::DstLayout{}(lane, 16 * element));
    return {source % 32, source / 32 / 16};
}

uint32_t cute_says::operand_offset(int row, int k)
{
    alignas(1024) static half_t memory[256 * 16];
    return uint32_t(&make_tensor(make_smem_ptr(memory), operand_layout())(row, k) - memory) * 2;
}

uint64_t cute_says::operand_descriptor(uint32_t address)
{
    alignas(1024) static half_t memory[256 * 16];
    /* On the host it prints that it cannot find the address, and leaves that field at 0. */
    GmmaDescriptor descriptor =
        GMMA::make_gmma_desc<K::value>(make_tensor(make_smem_ptr(memory), operand_layout()));
    descriptor.bitfield.start_address_ = address >> 4;
    return descriptor;
}

cute_says::Im2colBox cute_says::im2col_box(const Convolution &problem)
{
    namespace detail = cutlass::conv::collective::detail;
    auto lower = detail::compute_lower_corner_whd(cutlass_problem(problem));
    auto upper = detail::compute_upper_corner_whd(cutlass_problem(problem));
    return {{lower[0], lower[1], lower[2]}, {upper[0], upper[1], upper[2]}};
}

cute_says::Im2colCopy cute_says::im2col_copy(const Convolution &c, int pixel,
                                             const std::array<int, 3> &tap)
{
    Im2colBox box = im2col_box(c);
    auto x = make_tensor(make_gmem_ptr<half_t>(nullptr),
                         make_shape(16, c.image[0], c.image[1], c.image[2], c.images));
    auto channels_then_pixels =
        make_layout(make_shape(make_shape(_16{}, _8{})), make_stride(make_stride(E<1>{}, E<0>{})));
    auto [descriptor, coordinates] = cute::detail::make_im2col_tma_copy_desc(
        x, 16, 8, Swizzle<1, 4, 3>{}, channels_then_pixels, as_tuple(box.lower_corner),
        as_tuple(box.upper_corner), as_tuple(c.before), as_tuple(c.after), as_tuple(c.stride),
        make_tuple(0, 0, 0), as_tuple(c.dilation));
    auto at = flatten(coordinates(pixel, make_coord(0, tap[0], tap[1], tap[2])));
    auto numbers = cute::apply(at, [](auto... each) { return std::array<int, 8>{int(each)...}; });
    return {{numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]},
            {numbers[5], numbers[6], numbers[7]}};
}
