/* usage: test-gpu-device DEVICE-MODULE
 *
 * Built twice: against the CUDA runtime, and with EMULATED against the emulator, which can also say
 * what ran. A memset stands in for a kernel. */
#include "support.h"

#include "reference.h"

#include <cuda_runtime_api.h>
#ifdef EMULATED
#include <emulator.h>
#endif

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Setting this much takes well over the time that the check for stray work allows. */
#ifdef EMULATED
enum { WORK_BYTES = 2 << 20 };
#else
enum { WORK_BYTES = 512 << 20 };
#endif

static void *buffer;
static cudaStream_t side_stream;
static cudaEvent_t fork_event, join_event;

static bool set_on(cudaStream_t stream, size_t bytes)
{
    return cudaMemsetAsync(buffer, 7, bytes, stream) == cudaSuccess;
}

static bool plain_kernel(void *launches)
{
    ++*(int *)launches;
    return set_on(device_info.stream, WORK_BYTES);
}

static bool synchronising_kernel(void *launches)
{
    return plain_kernel(launches) && cudaStreamSynchronize(device_info.stream) == cudaSuccess;
}

static bool default_stream_kernel(void *launches)
{
    ++*(int *)launches;
    return set_on(NULL, WORK_BYTES);
}

static bool stray_kernel(void *unused)
{
    (void)unused;
    return set_on(device_info.stream, 1) && set_on(side_stream, WORK_BYTES);
}

/* Its work is too brief for anything but the capture to notice. */
static bool unjoined_kernel(void *unused)
{
    (void)unused;
    return cudaEventRecord(fork_event, device_info.stream) == cudaSuccess &&
           cudaStreamWaitEvent(side_stream, fork_event, 0) == cudaSuccess && set_on(side_stream, 1);
}

static bool joined_kernel(void *launches)
{
    ++*(int *)launches;
    return unjoined_kernel(NULL) && set_on(side_stream, WORK_BYTES) &&
           cudaEventRecord(join_event, side_stream) == cudaSuccess &&
           cudaStreamWaitEvent(device_info.stream, join_event, 0) == cudaSuccess;
}

/* As one that returns at once when it is called soon after its last return. */
static bool skipping_kernel(void *launches)
{
    return ++*(int *)launches % 4 == 0 || set_on(device_info.stream, 1);
}

static bool idle_kernel(void *succeeds)
{
    return *(bool *)succeeds;
}

/* As a kernel with much to do on the host before it launches. */
static bool slow_to_launch_kernel(void *launches)
{
    usleep(1000);
    return plain_kernel(launches);
}

static convrig_sample sample;

static const char *take_sample(convrig_device_launch *launch, void *context, convrig_sampling how)
{
    const char *failure = device->time(launch, context, how, &sample);
    assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
    return failure;
}

static const char *first_sample(convrig_device_launch *launch, void *context)
{
    device->forget_launch();
    return take_sample(launch, context, (convrig_sampling){.calls = 1});
}

static void check_sample(convrig_device_launch *launch, bool expect_graph)
{
    int launches = 0;
    cudaGetLastError();
    assert_succeeds(first_sample(launch, &launches));
    assert_true(sample.capture_failed != expect_graph);
    /* The failed capture's error lies in this program's runtime, where the device cannot reach. */
    assert_true((cudaGetLastError() == cudaSuccess) == expect_graph);
    convrig_sampling how = {.calls = 35, .plain = !expect_graph};
    assert_succeeds(take_sample(launch, &launches, how));
    launches = 0;
    assert_succeeds(take_sample(launch, &launches, how));
    assert_int_equal(launches, expect_graph ? 0 : 35);
    /* No memory is set faster than 20 TB/s, so the events did span the work. */
    assert_true(sample.seconds > 35.0 * WORK_BYTES / 20e12);
}

static void capturable_kernels_are_replayed(void **state)
{
    (void)state;
    check_sample(plain_kernel, true);
    check_sample(joined_kernel, true);
}

static void other_kernels_are_launched_plainly(void **state)
{
    (void)state;
    check_sample(synchronising_kernel, false);
    check_sample(default_stream_kernel, false);
}

static void work_that_escapes_the_stream_fails(void **state)
{
    (void)state;
    assert_mentions(first_sample(stray_kernel, NULL), "another stream");
    assert_mentions(first_sample(unjoined_kernel, NULL), "another stream");
    assert_mentions(first_sample(skipping_kernel, &(int){0}), "queued no work");
    assert_mentions(first_sample(idle_kernel, &(bool){true}), "no work");
    assert_mentions(first_sample(idle_kernel, &(bool){false}), "reported an error");
    check_sample(plain_kernel, true);
}

static void cold_samples_run_the_kernel(void **state)
{
    (void)state;
    int launches = 0;
    assert_succeeds(first_sample(plain_kernel, &launches));
    char byte = 0;
    assert_succeeds(device->upload(buffer, &byte, 1));
    assert_succeeds(take_sample(plain_kernel, &launches, (convrig_sampling){3, true, false}));
    assert_succeeds(device->download(&byte, buffer, 1));
    assert_int_equal(byte, 7);
    assert_true(!sample.includes_launch && sample.seconds > 3.0 * WORK_BYTES / 20e12);
}

static bool copying_kernel(void *unused)
{
    (void)unused;
    return cudaMemcpyAsync((uint32_t *)buffer + 2, buffer, 2 * sizeof(uint32_t),
                           cudaMemcpyDeviceToDevice, device_info.stream) == cudaSuccess;
}

static void a_checked_call_meets_its_own_inputs(void **state)
{
    (void)state;
    uint32_t *words = buffer, given[4] = {1, 2}, after[4];
    assert_succeeds(device->upload(buffer, given, sizeof given));
    assert_succeeds(first_sample(copying_kernel, NULL));
    for (int round = 0; round < 8; round++) {
        bool negated = round & 1, cold = round & 2;
        convrig_checked_call checked = {round & 4 ? 20 : 0,
                                        {{words, 4, 50}, {0}, {words + 2, 4, 7}, {words + 3, 4, 7}},
                                        words,
                                        negated ? 2 : 0,
                                        CONVRIG_F32};
        assert_succeeds(take_sample(copying_kernel, NULL,
                                    (convrig_sampling){cold ? 1 : 35, cold, false, &checked}));
        assert_int_equal(checked.swapped[2].bits, 50);
        assert_int_equal(checked.swapped[3].bits, negated ? 0x80000002 : 2);
        assert_succeeds(device->download(after, buffer, sizeof after));
        assert_memory_equal(after, ((uint32_t[]){1, 2, 1, 2}), sizeof after);
    }
}

/* Returns the launches that one cold call took. */
static int cold_plain_call(convrig_device_launch *launch)
{
    int launches = 0;
    device->forget_launch();
    assert_succeeds(take_sample(launch, &launches, (convrig_sampling){1, false, true}));
    launches = 0;
    assert_succeeds(take_sample(launch, &launches, (convrig_sampling){1, true, true}));
    return launches;
}

static void cold_calls_are_queued_before_their_time_begins(void **state)
{
    (void)state;
    assert_true(cold_plain_call(slow_to_launch_kernel) > 1);
    assert_false(sample.includes_launch);
    cold_plain_call(synchronising_kernel);
    assert_true(sample.includes_launch);
}

#ifdef EMULATED
static void samples_make_exactly_the_calls_asked_for(void **state)
{
    (void)state;
    int launches = 0, l2_bytes;
    assert_int_equal(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, 0), cudaSuccess);
    assert_succeeds(first_sample(plain_kernel, &launches));
    emu_counters before = emu_count();
    assert_succeeds(take_sample(plain_kernel, &launches, (convrig_sampling){.calls = 35}));
    assert_int_equal(emu_count().bytes_set - before.bytes_set, 35 * WORK_BYTES);
    before = emu_count();
    assert_succeeds(
        take_sample(plain_kernel, &launches,
                    (convrig_sampling){.calls = 35, .checked = &(convrig_checked_call){21}}));
    assert_int_equal(emu_count().bytes_set - before.bytes_set, 36 * WORK_BYTES);
    /* Two batches and three single launches, as without the checked one. */
    assert_int_equal(emu_count().graphs_launched - before.graphs_launched, 2 + 3 + 1);
    /* A cold call that the host was late for is made again, with its own flush. */
    before = emu_count();
    assert_succeeds(take_sample(plain_kernel, &launches, (convrig_sampling){3, true, false}));
    int64_t calls = emu_count().graphs_launched - before.graphs_launched;
    assert_true(calls >= 3);
    assert_int_equal(emu_count().bytes_set - before.bytes_set, calls * (WORK_BYTES + l2_bytes));
}

/* The test's environment puts fake_nvml.c in place of the library. */
static void clocks_name_what_holds_them_down(void **state)
{
    (void)state;
    char text[128];
    assert_true(device->clocks(text, sizeof text));
    assert_string_equal(
        text, "SM 1755 MHz, memory 2619 MHz, held down by power cap and hardware thermal");
    device->clocks(text, 8);
    assert_string_equal(text, "SM 1755");
    setenv("FAKE_NVML_REASONS", "0x3", 1);
    assert_false(device->clocks(text, sizeof text));
    assert_mentions(text, "held down by application clocks");
}
#endif

static void bad_requests_fail_and_do_no_harm(void **state)
{
    (void)state;
    size_t free_bytes = 0;
    void *memory;
    convrig_device_info info;
    assert_succeeds(device->free_bytes(&free_bytes));
    assert_mentions(device->allocate(free_bytes + ((size_t)1 << 40), &memory), "out of memory");
    assert_mentions(device->open(1000, &info), "GPU");
    assert_succeeds(device->finish());
    assert_succeeds(device->probe());
}

static double *random_values(int64_t count)
{
    double *values = malloc((size_t)count * sizeof *values);
    assert_non_null(values);
    /* Products of up to 40 bits: exact sums in fp64 alone. */
    for (int64_t i = 0; i < count; i++)
        values[i] = (double)random_in(-(1 << 20), 1 << 20);
    return values;
}

/* The harness cuts large problems into tiles, which keep only what reference.h promises. */
static convrig_problem as_a_tile(convrig_problem problem)
{
    problem.needs &= ~CONVRIG_3D;
    problem.pad_front -= random_in(0, 1);
    problem.pad_top -= random_in(0, 2);
    problem.pad_left -= random_in(0, 2);
    problem.pad_back = problem.pad_bottom = problem.pad_right = 0;
    problem.output_padding_d = problem.output_padding_h = problem.output_padding_w = 0;
    return problem;
}

static void the_reference_equals_the_naive_loops(void **state)
{
    (void)state;
    for (int i = 0; i < 128; i++) {
        int64_t groups = random_in(1, 3), c = random_in(1, 9), k = random_in(1, 9);
        convrig_problem problem =
            random_problem(CONVRIG_F32 | nth_job(i) | nth_kind(i), c * groups, k * groups, groups);
        if (i >= 64)
            problem = as_a_tile(problem);
        const int64_t counts[] = {problem.n * problem.c * problem.d * problem.h * problem.w,
                                  problem.k * c * problem.t * problem.r * problem.s,
                                  problem.n * problem.k * problem.o * problem.p * problem.q};
        int output = problem.needs & CONVRIG_BACKWARD_DATA ? 0
                     : problem.needs & CONVRIG_FORWARD     ? 2
                                                           : 1;
        double *x = random_values(counts[0]), *w = random_values(counts[1]),
               *y = random_values(counts[2]);
        double *bias = problem.needs & CONVRIG_BIAS ? random_values(problem.k) : NULL;
        double *expected = random_values(counts[output]);
        double *const arrays[] = {x, w, y, bias, expected};
        reference_naive(&problem, &(reference_inputs){x, w, bias, y}, expected, 1);
        assert_succeeds(device->reference(&problem, x, w, bias, y));
        assert_memory_equal(arrays[output], expected, (size_t)counts[output] * sizeof *expected);
        for (size_t j = 0; j < sizeof arrays / sizeof *arrays; j++)
            free(arrays[j]);
    }
}

/* Each kernel counts its own multiply-adds, and `peak` fails unless they are as many as it claims.
 */
static void the_roofs_are_measured(void **state)
{
    (void)state;
    static const char *const names[] = {"copied bytes", "f32 FLOPs", "tensor-core FLOPs"};
    for (convrig_device_roof roof = 0; roof < CONVRIG_ROOF_COUNT; roof++) {
        double peak = 0;
        assert_succeeds(device->peak(roof, &peak));
        assert_true(peak > 0);
        print_message("%s: %.4g a second\n", names[roof], peak);
    }
}

static int set_up(void **state)
{
    (void)state;
    return device->allocate(WORK_BYTES, &buffer) ||
           cudaStreamCreateWithFlags(&side_stream, cudaStreamNonBlocking) != cudaSuccess ||
           cudaEventCreate(&fork_event) != cudaSuccess ||
           cudaEventCreate(&join_event) != cudaSuccess;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    open_device(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(capturable_kernels_are_replayed),
        cmocka_unit_test(other_kernels_are_launched_plainly),
        cmocka_unit_test(work_that_escapes_the_stream_fails),
        cmocka_unit_test(cold_samples_run_the_kernel),
        cmocka_unit_test(a_checked_call_meets_its_own_inputs),
        cmocka_unit_test(cold_calls_are_queued_before_their_time_begins),
#ifdef EMULATED
        cmocka_unit_test(samples_make_exactly_the_calls_asked_for),
        cmocka_unit_test(clocks_name_what_holds_them_down),
#endif
        cmocka_unit_test(bad_requests_fail_and_do_no_harm),
        cmocka_unit_test(the_reference_equals_the_naive_loops),
        cmocka_unit_test(the_roofs_are_measured),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
