/* A small kernel with a producer and two consumers, built with one fault after another, and tensor
 * maps at and past their limits. The emulator must pass the right ones and catch every other. */
#include "support.h"

#include "common/launch.cuh"
#include "common/wgmma_operand.cuh"

#include <emulator.h>
#include <ptx_tma.cuh>
#include <ptx_wgmma.cuh>

#include <vector>

namespace
{

enum Fault {
    none,
    consumer_starts_on_the_wrong_phase,
    consumer_never_changes_phase,
    producer_starts_on_the_wrong_phase,
    too_few_bytes_expected,
    too_many_bytes_expected,
    too_few_arrivals_counted,
    too_many_arrivals_counted,
    released_before_the_product_ends,
    refilled_without_waiting,
    one_warp_never_releases,
    one_step_too_many_loaded,
    no_barrier_after_initialising,
    no_fence_after_initialising,
    misaligned_copy,
    copy_past_the_input,
    registers_reloaded_early,
};

constexpr int consumer_warps = 8, threads = (consumer_warps + 1) * warp_lanes;
constexpr int rows = 64, steps = 7, stages = 3;
constexpr int stage_bytes = rows * operand_row_bytes, stage_words = stage_bytes / 2;
constexpr int ring_start = 256, shared_bytes = ring_start + stages * stage_bytes;

__device__ uint32_t full(int step)
{
    return ptx::shared_base() + 8 * (step % stages);
}

__device__ uint32_t empty(int step)
{
    return full(step) + 8 * stages;
}

__device__ uint32_t stage_address(int step)
{
    return ptx::shared_base() + ring_start + step % stages * stage_bytes;
}

template <Fault fault>
__device__ void produce(const f16 *input)
{
    for (int step = 0; step < steps + (fault == one_step_too_many_loaded); step++) {
        uint32_t lap = step / stages + (fault != producer_starts_on_the_wrong_phase);
        if (fault != refilled_without_waiting)
            ptx::barrier_wait(empty(step), lap % 2);
        int miscount =
            16 * ((fault == too_many_bytes_expected) - (fault == too_few_bytes_expected));
        ptx::barrier_arrive_expecting(full(step), stage_bytes + miscount);
        int shift = 4 * (fault == misaligned_copy) + 8 * (fault == copy_past_the_input);
        ptx::copy_bulk(stage_address(step), input + step % steps * stage_words + shift, stage_bytes,
                       full(step));
    }
}

template <Fault fault>
__device__ float consume(int warp)
{
    constexpr uint32_t two_ones = 0x3c003c00;
    bool releases =
        threadIdx.x % warp_lanes == 0 && (fault != one_warp_never_releases || warp != 5);
    float sums[32] = {};
    for (int step = 0; step < steps; step++) {
        uint32_t lap = fault == consumer_never_changes_phase ? 0 : step / stages;
        ptx::barrier_wait(full(step), (lap + (fault == consumer_starts_on_the_wrong_phase)) % 2);
        uint32_t a[4] = {two_ones, two_ones, two_ones, two_ones};
        ptx::wgmma_fence();
        ptx::wgmma<f16, 64>(sums, a, describe_operand(stage_address(step)));
        ptx::wgmma_commit();
        if (fault == registers_reloaded_early)
            a[0] = 0;
        if (releases && fault == released_before_the_product_ends)
            ptx::barrier_arrive(empty(step));
        ptx::wgmma_wait<0>();
        if (releases && fault != released_before_the_product_ends)
            ptx::barrier_arrive(empty(step));
    }
    return sums[0];
}

template <Fault fault>
__global__ void pipeline_kernel(const f16 *input, float *output)
{
    int warp = ptx::warp_index();
    int miscount = (fault == too_many_arrivals_counted) - (fault == too_few_arrivals_counted);
    if (warp == 3 && ptx::elect_one()) {
        for (int stage = 0; stage < stages; stage++) {
            ptx::barrier_init(full(stage), 1);
            ptx::barrier_init(empty(stage), consumer_warps + miscount);
        }
        if (fault != no_fence_after_initialising)
            ptx::fence_async_proxy();
    }
    if (fault != no_barrier_after_initialising)
        __syncthreads();
    if (warp < consumer_warps)
        output[threadIdx.x] = consume<fault>(warp);
    else if (ptx::elect_one())
        produce<fault>(input);
}

void *input, *output;

/* The input of step i is all i + 1, so a stage that is read twice shows. */
const char *outcome_of(void (*kernel)(const f16 *, float *))
{
    emu_clear_fault();
    TRY(launch(kernel, {dim3(1), threads, shared_bytes}, device_info.stream,
               static_cast<const f16 *>(input), static_cast<float *>(output)));
    float sums[consumer_warps * warp_lanes];
    TRY(device->download(sums, output, sizeof sums));
    for (float sum : sums)
        if (sum != 16 * steps * (steps + 1) / 2)
            return "a wrong sum";
    return nullptr;
}

/* In both orders of the warps, though the symptoms may differ. */
template <Fault fault>
void check_caught(const char *symptom, const char *other_symptom = nullptr)
{
    for (int order = 0; order < 2; order++) {
        const char *outcome = outcome_of(pipeline_kernel<fault>);
        if (!outcome || !other_symptom || !strstr(outcome, other_symptom))
            assert_mentions(outcome, symptom);
    }
}

void the_right_kernel_passes(void **)
{
    for (int order = 0; order < 2; order++)
        assert_succeeds(outcome_of(pipeline_kernel<none>));
}

void a_wrong_phase_is_caught(void **)
{
    check_caught<consumer_starts_on_the_wrong_phase>("may still be writing", "deadlock");
    check_caught<consumer_never_changes_phase>("may still be writing", "deadlock");
    check_caught<producer_starts_on_the_wrong_phase>("deadlock");
}

void a_wrong_count_is_caught(void **)
{
    check_caught<too_few_bytes_expected>("bring 2048 bytes to an mbarrier that expects 2032");
    check_caught<too_many_bytes_expected>("expects 2064 bytes, and copies bring 2048");
    check_caught<too_few_arrivals_counted>("may still be writing", "deadlock");
    check_caught<too_many_arrivals_counted>("deadlock");
}

void a_stage_reused_early_is_caught(void **)
{
    check_caught<released_before_the_product_ends>("may still be writing", "changed while wgmma");
    check_caught<refilled_without_waiting>("has had them all");
    check_caught<registers_reloaded_early>("changed while wgmma");
}

void a_deadlock_is_caught(void **)
{
    check_caught<one_warp_never_releases>("deadlock");
}

void misused_barriers_and_copies_are_caught(void **)
{
    check_caught<one_step_too_many_loaded>("nothing waited for");
    check_caught<no_barrier_after_initialising>("before it is initialised");
    check_caught<no_fence_after_initialising>("no proxy fence");
    check_caught<misaligned_copy>("misaligned");
    check_caught<copy_past_the_input>("outside device memory");
}

struct MapArguments {
    char *address = static_cast<char *>(input);
    cuuint32_t rank = 5;
    cuuint64_t sizes[6] = {16, 20, 2, 2, 2, 1}, strides[5] = {32, 640, 1280, 2560, 5120};
    cuuint32_t box[6] = {16, 8, 1, 1, 1, 1}, element_strides[6] = {1, 1, 1, 1, 1, 1};
    int lower[3] = {}, upper[3] = {};
    CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_32B;
};

CUresult encode(bool im2col, const MapArguments &m, CUtensorMap &map)
{
    return im2col
               ? cuTensorMapEncodeIm2col(&map, CU_TENSOR_MAP_DATA_TYPE_UINT16, m.rank, m.address,
                                         m.sizes, m.strides, m.lower, m.upper, m.box[0], m.box[1],
                                         m.element_strides, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                         m.swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                                         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)
               : cuTensorMapEncodeTiled(
                     &map, CU_TENSOR_MAP_DATA_TYPE_UINT16, m.rank, m.address, m.sizes, m.strides,
                     m.box, m.element_strides, CU_TENSOR_MAP_INTERLEAVE_NONE, m.swizzle,
                     CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

/* `change` is given 0 for the last value that the driver takes, and 1 for the first past it. */
void check_limit(bool im2col, void (*change)(MapArguments &, int past))
{
    for (int past = 0; past <= 1; past++) {
        MapArguments arguments;
        CUtensorMap map;
        change(arguments, past);
        assert_int_equal(encode(im2col, arguments, map),
                         past ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS);
    }
}

void tensor_maps_have_the_documented_limits(void **)
{
    using M = MapArguments;
    for (bool im2col : {false, true}) {
        check_limit(im2col, [](M &m, int past) { m.rank = 5 + past; });
        check_limit(im2col, [](M &m, int past) { m.address += 16 - 8 * past; });
        check_limit(im2col, [](M &m, int past) { m.sizes[4] = 1 - past; });
        check_limit(im2col, [](M &m, int past) { m.sizes[4] = (1ull << 32) + past; });
        check_limit(im2col, [](M &m, int past) { m.strides[3] += 16 - 8 * past; });
        check_limit(im2col, [](M &m, int past) { m.strides[3] -= 16 * past; });
        check_limit(im2col, [](M &m, int past) { m.strides[3] = (1ull << 40) - 16 + 16 * past; });
        check_limit(im2col, [](M &m, int past) { m.element_strides[1] = 8 + past; });
        check_limit(im2col, [](M &m, int past) { m.box[0] = 16 + 8 * past; });
        check_limit(im2col, [](M &m, int past) {
            m.swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
            m.box[0] = 8 - 4 * past;
        });
    }
    check_limit(false, [](M &m, int past) { m.box[1] = 256 + past; });
    check_limit(true, [](M &m, int past) { m.box[1] = 1024 + past; });
    check_limit(true, [](M &m, int past) { m.rank = 3 - past; });
    check_limit(true, [](M &m, int past) { m.lower[0] = -16 - past; });
    check_limit(true, [](M &m, int past) { m.upper[2] = 15 + past; });
    check_limit(true, [](M &m, int past) { m.rank = 4, m.lower[1] = -128 - past; });
    check_limit(true, [](M &m, int past) { m.upper[1] = -1 - past; });
}

__global__ void im2col_kernel(const __grid_constant__ CUtensorMap map, int place, int w, int offset)
{
    ptx::barrier_init(full(0), 1);
    ptx::fence_async_proxy();
    ptx::barrier_arrive_expecting(full(0), 8 * operand_row_bytes);
    ptx::copy_im2col(stage_address(0) + place, map, {0, w, 0, 0, 1}, {offset, 0, 0}, full(0));
    ptx::barrier_wait(full(0), 0);
}

const char *outcome_of_copy(const CUtensorMap &map, int place, int w, int offset)
{
    emu_clear_fault();
    TRY(launch(im2col_kernel, {dim3(1), 1, shared_bytes}, device_info.stream, map, place, w,
               offset));
    return device->finish();
}

void misused_tensor_copies_are_caught(void **)
{
    MapArguments arguments;
    CUtensorMap map;
    assert_int_equal(encode(true, arguments, map), CUDA_SUCCESS);
    assert_succeeds(outcome_of_copy(map, 256, 19, 31));
    assert_mentions(outcome_of_copy(map, 128, 0, 0), "misaligned");
    assert_mentions(outcome_of_copy(map, -256, 0, 0), "overwrites an mbarrier");
    assert_mentions(outcome_of_copy(map, 0, 20, 0), "bounding box");
    assert_mentions(outcome_of_copy(map, 0, 0, 32), "offset of 32");
    assert_mentions(outcome_of_copy({}, 0, 0, 0), "not of its mode");
    arguments.strides[3] = 1 << 20;
    assert_int_equal(encode(true, arguments, map), CUDA_SUCCESS);
    assert_mentions(outcome_of_copy(map, 0, 0, 0), "outside device memory");
}

int set_up(void **)
{
    std::vector<f16> values;
    for (int step = 0; step < steps; step++)
        values.insert(values.end(), stage_words, Element<f16>::narrow(float(step + 1)));
    size_t bytes = values.size() * sizeof(f16);
    return device->allocate(bytes, &input) || device->upload(input, values.data(), bytes) ||
           device->allocate(threads * sizeof(float), &output);
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    open_device(argv[1]);
    const CMUnitTest tests[] = {
        cmocka_unit_test(the_right_kernel_passes),
        cmocka_unit_test(a_wrong_phase_is_caught),
        cmocka_unit_test(a_wrong_count_is_caught),
        cmocka_unit_test(a_stage_reused_early_is_caught),
        cmocka_unit_test(a_deadlock_is_caught),
        cmocka_unit_test(misused_barriers_and_copies_are_caught),
        cmocka_unit_test(tensor_maps_have_the_documented_limits),
        cmocka_unit_test(misused_tensor_copies_are_caught),
    };
    return cmocka_run_group_tests(tests, set_up, nullptr);
}
