/* Holds the emulator's instructions, and the kernels' own layouts, to CuTe's. Operands are laid out
 * as CuTe says, so the emulator gives the right result only if it reads them the same way. */
#include "support.h"

#include "common/wgmma_operand.cuh"
#include "cute_layouts.h"
#include "emu/tensor_map.h"
#include "hopper/tensor_map.cuh"

#include <ptx_tma.cuh>
#include <ptx_wgmma.cuh>

#include <vector>

namespace
{

using Words = std::vector<uint16_t>;
using cute_says::Place;

constexpr int depth = 16, data_start = 256;

/* An emulated kernel is host code, so these read and write the test's own variables. */
void run_block(int threads, const std::function<void(int thread)> &body)
{
    void (*kernel)(std::function<void(int)>) = [](auto call) { call(int(threadIdx.x)); };
    assert_succeeds(launch(kernel, {dim3(1), threads, 32 * 1024}, device_info.stream, body));
    assert_succeeds(device->finish());
}

void *on_device(const Words &words)
{
    void *memory;
    assert_succeeds(device->allocate(2 * words.size(), &memory));
    assert_succeeds(device->upload(memory, words.data(), 2 * words.size()));
    return memory;
}

/* For the whole block. Thread 0 calls `copy`, which brings that many bytes to `to`. */
uint32_t fill_shared(size_t bytes, const std::function<void(uint32_t to, uint32_t barrier)> &copy)
{
    uint32_t barrier = ptx::shared_base(), to = barrier + data_start;
    if (threadIdx.x == 0) {
        ptx::barrier_init(barrier, 1);
        ptx::fence_async_proxy();
        ptx::barrier_arrive_expecting(barrier, uint32_t(bytes));
        copy(to, barrier);
    }
    __syncthreads();
    ptx::barrier_wait(barrier, 0);
    return to;
}

uint32_t fill_shared_from(const void *memory, size_t bytes)
{
    return fill_shared(bytes, [&](uint32_t to, uint32_t barrier) {
        ptx::copy_bulk(to, memory, uint32_t(bytes), barrier);
    });
}

/* Rows of 16 small integers. */
struct Matrix {
    Words words;

    explicit Matrix(int rows)
    {
        for (int i = 0; i < rows * depth; i++)
            words.push_back(convrig_f32_to_f16(float(random_in(-99, 99))));
    }

    /* One register of a fragment. */
    uint32_t pair(Place (*place_of)(int, int), int thread, int index) const
    {
        Place low = place_of(thread, 2 * index), high = place_of(thread, 2 * index + 1);
        return words[low.row * depth + low.column] | words[high.row * depth + high.column] << 16;
    }

    void append_as_operand(Words &to) const
    {
        size_t start = to.size();
        to.resize(start + words.size());
        for (int i = 0; i < int(words.size()); i++)
            to[start + cute_says::operand_offset(i / depth, i % depth) / 2] = words[i];
    }
};

float product_at(const Matrix &a, const Matrix &b, Place place)
{
    float sum = 0;
    for (int k = 0; k < depth; k++)
        sum += convrig_f16_to_f32(a.words[place.row * depth + k]) *
               convrig_f16_to_f32(b.words[place.column * depth + k]);
    return sum;
}

void mma_has_cutes_fragments(void **)
{
    Matrix a(16), b(8);
    float sums[warp_lanes][4] = {};
    run_block(warp_lanes, [&](int lane) {
        uint32_t own[4];
        for (int i = 0; i < 4; i++)
            own[i] = a.pair(cute_says::mma_a, lane, i);
        ptx::mma<f16>(sums[lane], own, b.pair(cute_says::mma_b, lane, 0),
                      b.pair(cute_says::mma_b, lane, 1));
    });
    for (int lane = 0; lane < warp_lanes; lane++)
        for (int i = 0; i < 4; i++)
            assert_true(sums[lane][i] == product_at(a, b, cute_says::mma_sum(lane, i)));
}

template <typename T>
void integer_mma_has_cutes_fragments(void **)
{
    T a[16][2 * depth];
    int8_t b[8][2 * depth];
    for (int i = 0; i < 16 * 2 * depth; i++) {
        a[i % 16][i / 16] = T(random_in(0, 255));
        b[i % 8][i / 16] = int8_t(random_in(-128, 127));
    }
    int32_t sums[warp_lanes][4] = {};
    run_block(warp_lanes, [&](int lane) {
        uint32_t own_a[4] = {}, own_b[2] = {};
        for (int i = 0; i < 16; i++) {
            Place place = cute_says::integer_mma_a(lane, i);
            own_a[i / 4] |= uint32_t(uint8_t(a[place.row][place.column])) << 8 * (i % 4);
        }
        for (int i = 0; i < 8; i++) {
            Place place = cute_says::integer_mma_b(lane, i);
            own_b[i / 4] |= uint32_t(uint8_t(b[place.row][place.column])) << 8 * (i % 4);
        }
        ptx::mma<T>(sums[lane], own_a, own_b[0], own_b[1]);
    });
    for (int lane = 0; lane < warp_lanes; lane++) {
        for (int i = 0; i < 4; i++) {
            Place place = cute_says::integer_mma_sum(lane, i);
            int32_t expected = 0;
            for (int k = 0; k < 2 * depth; k++)
                expected += a[place.row][k] * b[place.column][k];
            assert_int_equal(sums[lane][i], expected);
        }
    }
}

Words counting(int count)
{
    Words words;
    for (int i = 1; i <= count; i++)
        words.push_back(uint16_t(i));
    return words;
}

void ldmatrix_has_cutes_fragments(void **)
{
    Words rows = counting(8 * warp_lanes);
    void *memory = on_device(rows);
    uint32_t loaded[warp_lanes][4] = {};
    run_block(warp_lanes, [&](int lane) {
        ptx::load_matrices(loaded[lane], fill_shared_from(memory, 2 * rows.size()) + 16 * lane);
    });
    for (int lane = 0; lane < warp_lanes; lane++) {
        for (int i = 0; i < 8; i++) {
            Place from = cute_says::loaded_from(lane, i);
            assert_int_equal(uint16_t(loaded[lane][i / 2] >> 16 * (i % 2)),
                             rows[8 * from.row + from.column]);
        }
    }
}

template <int Columns>
void check_wgmma(bool a_in_registers)
{
    Matrix a(warpgroup_rows), b(Columns);
    Words operands;
    a.append_as_operand(operands);
    b.append_as_operand(operands);
    void *memory = on_device(operands);
    std::vector<std::array<float, Columns / 2>> sums(warpgroup_threads);
    uint64_t at_zero = cute_says::operand_descriptor(0);
    run_block(warpgroup_threads, [&](int thread) {
        uint64_t a_operand = moved(at_zero, fill_shared_from(memory, 2 * operands.size()));
        uint64_t b_operand = moved(a_operand, warpgroup_rows * operand_row_bytes);
        uint32_t own[4];
        for (int i = 0; i < 4; i++)
            own[i] = a.pair(cute_says::wgmma_a, thread, i);
        ptx::wgmma_fence();
        if (a_in_registers)
            ptx::wgmma<f16, Columns>(sums[thread].data(), own, b_operand);
        else
            ptx::wgmma<f16, Columns>(sums[thread].data(), a_operand, b_operand);
        ptx::wgmma_commit();
        ptx::wgmma_wait<0>();
    });
    for (int thread = 0; thread < warpgroup_threads; thread++)
        for (int i = 0; i < Columns / 2; i++)
            assert_true(sums[thread][i] ==
                        product_at(a, b, cute_says::wgmma_sum(Columns, thread, i)));
}

void wgmma_has_cutes_fragments_and_operands(void **)
{
    for (bool a_in_registers : {false, true}) {
        check_wgmma<64>(a_in_registers);
        check_wgmma<128>(a_in_registers);
        check_wgmma<256>(a_in_registers);
    }
}

void the_kernels_have_cutes_swizzle_and_descriptor(void **)
{
    for (int row = 0; row < 256; row++)
        for (int half = 0; half < 2; half++)
            assert_int_equal(swizzled(row, half), cute_says::operand_offset(row, 8 * half));
    for (uint32_t address : {1024, 227 * 1024 + 256})
        assert_int_equal(moved(describe_operand(address), 512),
                         cute_says::operand_descriptor(address + 512));
}

/* Makes a copy of `rows` rows, and reads them back from where CuTe expects a swizzled operand. */
Words copied_rows(int rows, const std::function<void(uint32_t to, uint32_t barrier)> &copy)
{
    Words words(size_t(rows) * depth);
    run_block(1, [&](int) {
        uint32_t start = fill_shared(2 * words.size(), copy);
        for (int i = 0; i < rows * depth; i += 4) {
            uint2 four =
                ptx::load_shared_8(start + cute_says::operand_offset(i / depth, i % depth));
            memcpy(&words[i], &four, sizeof four);
        }
    });
    return words;
}

Geometry geometry_of(const convrig_problem &problem)
{
    Geometry geometry;
    assert_succeeds(make_geometry(complete_problem(problem), geometry));
    return geometry;
}

void a_tiled_copy_lands_in_cutes_swizzle(void **)
{
    convrig_problem problem = {};
    problem.c = problem.k = 32, problem.h = problem.w = 8;
    Words x = counting(32 * 64);
    CUtensorMap map;
    assert_succeeds(make_tiled_map(geometry_of(problem), on_device(x), 64, 2, map));
    assert_true(x == copied_rows(128, [&](uint32_t to, uint32_t barrier) {
                    ptx::copy_tiled(to, map, {0, 0, 0, 0}, barrier);
                }));
}

/* Our map poses as a 3D convolution. So its corners must be CUTLASS's for that convolution, and a
 * copy with CUTLASS's coordinates must bring what the taps read, pixel by pixel. */
void check_im2col(const convrig_problem &d)
{
    constexpr int rows = 64;
    Geometry g = geometry_of(d);
    const cute_says::Convolution as_3d = {{g.w, g.h, g.x_blocks},
                                          {g.s.value, g.r, g.x_blocks},
                                          {g.pad_left, g.pad_top, 0},
                                          {g.pad_right, g.pad_bottom, 0},
                                          {g.stride_w, g.stride_h, 1},
                                          {g.dilation_w, g.dilation_h, 1},
                                          g.n};
    Words x = counting(int(convrig_x_offset(&d, d.n, 0, 0, 0)));
    CUtensorMap maps[max_im2col_maps];
    assert_succeeds(make_im2col_maps(g, on_device(x), rows, maps));
    emu::TensorMap ours;
    memcpy(&ours, &maps[0], sizeof ours);
    cute_says::Im2colBox box = cute_says::im2col_box(as_3d);
    for (int axis = 0; axis < 3; axis++) {
        assert_int_equal(ours.lower_corner[axis], box.lower_corner[axis]);
        assert_int_equal(ours.upper_corner[axis], box.upper_corner[axis]);
    }

    int first = int(random_in(0, g.pixels - 1));
    const std::array<int, 3> tap = {int(random_in(0, d.s - 1)), int(random_in(0, d.r - 1)),
                                    int(random_in(0, g.x_blocks - 1))};
    auto [at, by] = cute_says::im2col_copy(as_3d, first, tap);
    Corner corner = corner_of(g, first);
    assert_true(at == (std::array<int, 5>{0, corner.w, corner.h, 0, corner.n}));
    const int start[] = {at[0], at[1], at[2], at[3], at[4]}, offsets[] = {by[0], by[1], by[2]};
    Words got = copied_rows(rows, [&](uint32_t to, uint32_t barrier) {
        ptx::copy_im2col(to, maps[0], start, offsets, barrier);
    });
    for (int row = 0; row < rows; row++) {
        auto [base, offset] = cute_says::im2col_copy(as_3d, first + row, tap);
        int w = base[1] + offset[0], h = base[2] + offset[1], block = base[3] + offset[2];
        bool is_real = first + row < g.pixels && is_in_image(g, h, w);
        for (int lane = 0; lane < depth; lane++)
            assert_int_equal(got[row * depth + lane],
                             is_real ? x[x_offset(g, base[4], block, h, w) + lane] : 0);
    }
}

void im2col_walks_as_cutlass_expects(void **)
{
    for (int i = 0; i < 200; i++)
        check_im2col(random_problem(CONVRIG_F16, 16 * random_in(1, 3), 16, 1));
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    open_device(argv[1]);
    const CMUnitTest tests[] = {
        cmocka_unit_test(mma_has_cutes_fragments),
        cmocka_unit_test(integer_mma_has_cutes_fragments<int8_t>),
        cmocka_unit_test(integer_mma_has_cutes_fragments<uint8_t>),
        cmocka_unit_test(ldmatrix_has_cutes_fragments),
        cmocka_unit_test(wgmma_has_cutes_fragments_and_operands),
        cmocka_unit_test(the_kernels_have_cutes_swizzle_and_descriptor),
        cmocka_unit_test(a_tiled_copy_lands_in_cutes_swizzle),
        cmocka_unit_test(im2col_walks_as_cutlass_expects),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
