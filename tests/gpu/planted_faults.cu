/* Two small pipelined kernels, each built with one fault after another. The emulator must pass the
 * right one and catch every other, or its verdict on the real kernels is worth nothing. */
#include "support.h"

#include "tensor_core/gemm.cuh"

#include <emulator.h>
#include <ptx_wgmma.cuh>

#include <cerrno>
#include <unistd.h>
#include <vector>

namespace
{

enum Fault {
    none,
    no_barrier_before_reading,
    no_barrier_before_refilling,
    wait_count_too_high,
    copy_past_the_input,
    load_past_the_input,
    load_past_shared_memory,
    misaligned_copy,
    diverging_lanes,
    no_swizzle,
    no_proxy_fence,
    wgmma_wait_count_too_high,
    no_last_wgmma_wait,
};

constexpr int threads = 128, rows = 64, steps = 6;
constexpr int stage_bytes = rows * slice_row_bytes, stage_words = stage_bytes / 2;
constexpr int stages = 3;

template <Fault fault>
__device__ uint32_t address_of(int step, int row, int half)
{
    uint32_t offset = fault == no_swizzle ? row * slice_row_bytes + 16 * half : swizzled(row, half);
    return ptx::shared_base() + step % stages * stage_bytes + offset;
}

template <Fault fault>
__device__ void start_loading(const f16 *input, int step)
{
    int thread = int(threadIdx.x);
    const f16 *from = input + step * stage_words + 8 * thread + (fault == misaligned_copy);
    if (step < steps + (fault == copy_past_the_input))
        ptx::copy_async<16>(address_of<fault>(step, thread / 2, thread % 2), from, true);
    ptx::copy_commit();
}

/* The input is all ones, so every sum should be 16 for each step. */
template <Fault fault>
__global__ void mma_kernel(const f16 *input, float *output)
{
    int lane = int(threadIdx.x % warp_lanes);
    /* Each warp reads rows that the next one copied. */
    int row = (int(threadIdx.x / warp_lanes + 1) * 16 + lane % 16) % rows;
    float sums[4] = {};
    for (int step = 0; step < stages; step++)
        start_loading<fault>(input, step);
    for (int step = 0; step < steps; step++) {
        ptx::copy_wait<stages - 1 + (fault == wait_count_too_high)>();
        if (fault != no_barrier_before_reading)
            __syncthreads();
        if (fault == diverging_lanes && lane == 5)
            continue;
        uint32_t a[4], beyond = fault == load_past_shared_memory ? stage_bytes : 0;
        ptx::load_matrices(a, address_of<fault>(step, row, lane / 16) + beyond);
        ptx::mma<f16>(sums, a, a[0], a[2]);
        if (fault != no_barrier_before_refilling)
            __syncthreads();
        start_loading<fault>(input, step + stages);
    }
    if (fault == load_past_the_input)
        sums[0] += 0 * Element<f16>::widen(input[steps * stage_words]);
    output[threadIdx.x] = sums[0];
}

template <Fault fault>
__global__ void wgmma_kernel(const f16 *input, float *output)
{
    float sums[32] = {};
    start_loading<fault>(input, 0);
    for (int step = 0; step < steps; step++) {
        ptx::copy_wait<0>();
        if (fault != no_proxy_fence)
            ptx::fence_async_proxy();
        __syncthreads();
        uint64_t operand = address_of<fault>(step, 0, 0) / 16 | uint64_t(1) << 16 |
                           uint64_t(16) << 32 | uint64_t(3) << 62;
        ptx::wgmma_fence();
        ptx::wgmma<f16, 64>(sums, operand, operand);
        ptx::wgmma_commit();
        start_loading<fault>(input, step + 1);
        ptx::wgmma_wait<1 + (fault == wgmma_wait_count_too_high)>();
    }
    if (fault != no_last_wgmma_wait)
        ptx::wgmma_wait<0>();
    output[threadIdx.x] = sums[0];
}

void *input, *output;

/* One launch: the emulator may not need luck. */
const char *outcome_of(void (*kernel)(const f16 *, float *),
                       int shared_bytes = stages * stage_bytes)
{
    emu_clear_fault();
    TRY(launch(kernel, {dim3(1), threads, shared_bytes}, device_info.stream,
               static_cast<const f16 *>(input), static_cast<float *>(output)));
    float sums[threads];
    TRY(device->download(sums, output, sizeof sums));
    for (float sum : sums)
        if (sum != 16 * steps)
            return "a wrong sum";
    return nullptr;
}

/* In both orders of the warps. */
void check_caught(void (*kernel)(const f16 *, float *), const char *symptom)
{
    assert_mentions(outcome_of(kernel), symptom);
    assert_mentions(outcome_of(kernel), symptom);
}

void right_kernels_pass(void **)
{
    for (int order = 0; order < 2; order++)
        assert_succeeds(outcome_of(mma_kernel<none>));
    for (int order = 0; order < 2; order++)
        assert_succeeds(outcome_of(wgmma_kernel<none>));
}

void a_missing_barrier_is_caught(void **)
{
    check_caught(mma_kernel<no_barrier_before_refilling>, "wrong sum");
    check_caught(mma_kernel<no_barrier_before_reading>, "wrong sum");
}

void a_wrong_wait_count_is_caught(void **)
{
    check_caught(mma_kernel<wait_count_too_high>, "wrong sum");
    check_caught(wgmma_kernel<wgmma_wait_count_too_high>, "changed while wgmma");
    check_caught(wgmma_kernel<no_last_wgmma_wait>, "wrong sum");
}

void a_read_out_of_bounds_is_caught(void **)
{
    check_caught(mma_kernel<copy_past_the_input>, "cp.async reads outside");
    check_caught(mma_kernel<load_past_the_input>, "outside device memory");
    check_caught(mma_kernel<load_past_shared_memory>, "of shared memory");
}

void misused_instructions_are_caught(void **)
{
    check_caught(mma_kernel<misaligned_copy>, "misaligned");
    check_caught(mma_kernel<diverging_lanes>, "diverge");
    check_caught(wgmma_kernel<no_proxy_fence>, "proxy fence");
}

void a_fault_fails_every_later_call(void **)
{
    assert_mentions(outcome_of(mma_kernel<load_past_the_input>), "cudaErrorIllegalAddress");
    assert_mentions(device->finish(), "cudaErrorIllegalAddress");
    assert_mentions(device->probe(), "cudaErrorIllegalAddress");
    emu_clear_fault();
    assert_succeeds(device->probe());
}

/* A system call fails on memory that the program itself could not read. */
void the_host_cannot_read_device_memory(void **)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    for (auto kernel : {mma_kernel<load_past_the_input>, mma_kernel<none>}) {
        outcome_of(kernel);
        assert_int_equal(write(ends[1], input, 1), -1);
        assert_int_equal(errno, EFAULT);
    }
    close(ends[0]);
    close(ends[1]);
}

void launch_limits_are_enforced(void **)
{
    assert_mentions(outcome_of(mma_kernel<none>, 48 * 1024 + 1), "cudaErrorInvalidValue");
    for (Grid grid :
         {Grid{dim3(1, 65536), threads, 0}, Grid{dim3(1), 1025, 0}, Grid{dim3(0), 1, 0}})
        assert_mentions(launch(mma_kernel<none>, grid, device_info.stream, nullptr, nullptr),
                        "cudaErrorInvalidConfiguration");
}

void bank_conflicts_are_counted(void **)
{
    int64_t before = emu_count().bank_conflicts;
    assert_succeeds(outcome_of(mma_kernel<none>));
    assert_int_equal(emu_count().bank_conflicts, before);
    assert_succeeds(outcome_of(mma_kernel<no_swizzle>));
    assert_int_equal(emu_count().bank_conflicts - before, threads / warp_lanes * steps * 4);
}

int set_up(void **)
{
    std::vector<f16> ones(size_t(steps) * stage_words, Element<f16>::narrow(1));
    size_t bytes = ones.size() * sizeof(f16);
    return device->allocate(bytes, &input) || device->upload(input, ones.data(), bytes) ||
           device->allocate(threads * sizeof(float), &output);
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    open_device(argv[1]);
    const CMUnitTest tests[] = {
        cmocka_unit_test(right_kernels_pass),
        cmocka_unit_test(a_missing_barrier_is_caught),
        cmocka_unit_test(a_wrong_wait_count_is_caught),
        cmocka_unit_test(a_read_out_of_bounds_is_caught),
        cmocka_unit_test(misused_instructions_are_caught),
        cmocka_unit_test(a_fault_fails_every_later_call),
        cmocka_unit_test(the_host_cannot_read_device_memory),
        cmocka_unit_test(launch_limits_are_enforced),
        cmocka_unit_test(bank_conflicts_are_counted),
    };
    return cmocka_run_group_tests(tests, set_up, nullptr);
}
