/* The worker's device path, on stand-in devices: guard bands, input comparison, timing and dead
 * cards.
 */
#include "shell.h"

#define EMULATED "CONVRIG_DEVICE_MODULE=$BUILD/tests/emu-device.so "
#define ZOO_ON_DEVICE "CONVRIG_DEVICE_MODULE=$PLUGINS/host-device.so ZOO_ON_DEVICE=1 "
#define CASE "--case '{input: [2, 3, 5, 5], filter: [4, 3, 3, 3], dtype: f16}' "

static void bands_catch_what_page_protection_does_on_the_host(void **state)
{
    static const char *const table[][2] = {
        {"writes-past-y", "wrote past the end of y, at byte offset 576 of 576"},
        {"adds-before-y", "wrote before the start of y, at byte offset -1"},
        {"overruns-workspace", "wrote past the end of the workspace, at byte offset 100 of 100"},
        {"masks-by-zero", "NaN from memory just outside a buffer"},
        {"trusts-workspace", "NaN from workspace"},
        {"reads-old-output", "NaN from the output's old contents"},
        {"clears-w", "wrote to the input w, at byte offset"},
        {"keeps-pointer", "with the same values at new addresses"},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        expect_text(expect_exit(1,
                                ZOO_ON_DEVICE "convrig verify " CASE
                                              "--plugin $PLUGINS/zoo.so --backend %s",
                                table[i][0]),
                    table[i][1]);
}

static void timed_calls_run_but_give_no_speed(void **state)
{
    for (int cold = 0; cold < 2; cold++) {
        expect_exit(0,
                    EMULATED "convrig run " CASE
                             "--plugin $BUILD/tests/emu-cuda-direct.so --cache %s --csv r.csv",
                    cold ? "cold" : "warm");
        assert_string_equal(csv_column("r.csv", "status"), "pass");
        assert_string_equal(csv_column("r.csv", "median_us"), "");
    }
    expect_text(expect_exit(1, ZOO_ON_DEVICE "DEVICE_FAULT=graph convrig run " CASE
                                             "--plugin $PLUGINS/zoo.so --backend right-plain"),
                "wrong in the timed calls");
}

static void work_on_another_stream_must_be_waited_for(void **state)
{
    expect_text(expect_exit(1, EMULATED "convrig verify " CASE "--dtype f32 --csv r.csv "
                                        "--plugin $BUILD/tests/emu-side-stream.so"),
                "wrote y after the call had returned");
    assert_string_equal(csv_column("r.csv", "status"), "pass fail");
}

static void timed_calls_are_checked_on_a_device_too(void **state)
{
    static const char command[] =
        ZOO_ON_DEVICE "convrig run " CASE "--plugin $PLUGINS/zoo.so --backend %s";
    expect_text(expect_exit(1, command, "skips-when-timed"), "returns without writing its output");
    expect_text(expect_exit(1, command, "copies-when-timed"), "does not follow its new inputs");
}

static void only_a_right_candidate_wins(void **state)
{
    static const char command[] =
        EMULATED "convrig verify --plugin $BUILD/tests/emu-planted-candidates.so --csv r.csv "
                 "--case '{input: [2, 3, 5, 5], filter: [4, 3, 3, 3], dtype: f16, bias: true}' "
                 "--backend emu-planted:%s";
    expect_exit(0, command, "without=wild");
    assert_string_equal(csv_cell("r.csv", 0, "algorithm"),
                        "stem, fastest of 5; threw out last-byte, no-bias, short as wrong; "
                        "threw out refuser as unable to run");
    expect_text(expect_exit(1, command, "without=wild+stem"), "no candidate is usable");
    expect_text(expect_exit(1, command, "kernel=auto"), "trying wild: on the GPU");
    /* A kernel that is asked for by name gets the harness's verdict. */
    expect_text(expect_exit(1, command, "kernel=no-bias"), "logic");
}

static void a_failed_capture_is_not_held_against_the_kernel(void **state)
{
    expect_exit(0, EMULATED
                "convrig run --plugin $BUILD/tests/emu-uncapturable.so --csv r.csv "
                "--case '{input: [-1, 3, 5, 5], filter: [4, 3, 3, 3], sweep: {batch: [1, 2]}}'");
    assert_string_equal(csv_column("r.csv", "status"), "pass pass pass pass");
}

/* In a copy of the program whose own device is the stand-in, so that its rows get times. */
static void throttled_rounds_are_taken_again_or_flagged(void **state)
{
    static const char command[] =
        "ZOO_ON_DEVICE=1 DEVICE_FAULT=%s bin/convrig run " CASE
        "--plugin $PLUGINS/zoo.so --backend right-plain --rounds 8 --csv r.csv";
    expect_exit(0, "mkdir -p bin lib/convrig/backends && cp $BUILD/bin/convrig bin && "
                   "cp $BUILD/lib/convrig/convrig-worker lib/convrig && "
                   "cp $PLUGINS/host-device.so lib/convrig/cuda-device.so");
    expect_no_text(expect_exit(0, command, "none"), "throttled");
    assert_string_equal(csv_cell("r.csv", 0, "detail"), "full clocks");

    expect_no_text(expect_exit(0, command, "hot-spell"), "throttled");
    assert_string_equal(csv_cell("r.csv", 0, "detail"),
                        "full clocks; throttled rounds taken again: 3");
    assert_true(csv_number("r.csv", 0, "samples") == 8 &&
                csv_number("r.csv", 0, "high_us") == 1000);

    expect_text(expect_exit(0, command, "hot"), "throttled");
    expect_text(csv_cell("r.csv", 0, "detail"), "slow clocks; throttled in 8 of 8 rounds");
    assert_true(csv_number("r.csv", 0, "median_us") == 2000);
}

static void a_device_that_is_not_there_is_unavailable(void **state)
{
    expect_text(expect_exit(4, EMULATED "convrig verify " CASE
                                        "--plugin $BUILD/tests/emu-cuda-direct.so --device 7"),
                "emu-cuda-direct is unavailable");
}

static void a_device_fault_costs_one_row_unless_the_card_is_dead(void **state)
{
    static const char command[] = ZOO_ON_DEVICE
        "DEVICE_FAULT=%s convrig verify "
        "--case '{input: [-1, 3, 5, 5], filter: [4, 3, 3, 3], sweep: {batch: [1, 64, 2]}}' "
        "--plugin $PLUGINS/zoo.so --backend right-plain --csv r.csv";
    expect_exit(1, command, "kernel");
    assert_string_equal(csv_column("r.csv", "status"), "pass crash pass");
    expect_text(csv_cell("r.csv", 1, "detail"), "an illegal memory access");
    expect_exit(4, command, "memory");
    assert_string_equal(csv_column("r.csv", "status"), "pass skipped pass");
    expect_text(csv_cell("r.csv", 1, "detail"), "of device memory");
    expect_exit(4, command, "card");
    expect_text(csv_cell("r.csv", 1, "detail"), "the device is at fault, not the kernel");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(bands_catch_what_page_protection_does_on_the_host),
        shell_test(timed_calls_run_but_give_no_speed),
        shell_test(work_on_another_stream_must_be_waited_for),
        shell_test(timed_calls_are_checked_on_a_device_too),
        shell_test(only_a_right_candidate_wins),
        shell_test(a_failed_capture_is_not_held_against_the_kernel),
        shell_test(throttled_rounds_are_taken_again_or_flagged),
        shell_test(a_device_that_is_not_there_is_unavailable),
        shell_test(a_device_fault_costs_one_row_unless_the_card_is_dead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
