/* Which roof a GPU's row gets, from a stand-in device whose roofs are about 1000, 2000 and 3000. */
#include "unit.h"

#include "timing/roofs.h"

static timing roofs_of(roofs *known, const char *dtype, uint32_t math, bool emulated)
{
    convrig_problem problem = problem_from(
        text_short("{input: [1, 1, 1, 1], filter: [1, 1, 1, 1], dtype: %s}", dtype).text);
    backend runner = {
        .facts = {.memory = CONVRIG_CUDA},
        .worker = {.setup = {.device_module = BUILD_DIR "/tests/plugins/host-device.so",
                             .emulated = emulated},
                   .in_process = true}};
    sched_getaffinity(0, sizeof runner.worker.setup.cpus, &runner.worker.setup.cpus);
    candidate timed = candidate_start(&runner, &problem, 0);
    timed.outcome.math = math;
    roofs_fill(known, NULL, &timed);
    return timed.outcome.time;
}

static void each_arithmetic_has_its_roof_measured_once(void **state)
{
    roofs known = {0};
    timing f32 = roofs_of(&known, "f32", 0, false), f16 = roofs_of(&known, "f16", 0, false);
    assert_in_range(f32.peak_bytes, 1000, 1009);
    assert_in_range(f32.peak_flops, 2000, 2009);
    assert_in_range(f16.peak_flops, 3000, 3009);
    assert_true(f16.peak_bytes == f32.peak_bytes);
    assert_true(roofs_of(&known, "bf16", CONVRIG_MATH_TF32, false).peak_flops == f16.peak_flops);
    assert_true(roofs_of(&known, "f32", CONVRIG_MATH_TF32, false).peak_flops == f16.peak_flops / 2);
}

static void an_emulated_or_failing_device_has_none(void **state)
{
    timing emulated = roofs_of(&(roofs){0}, "f16", 0, true);
    assert_true(emulated.peak_flops == 0 && emulated.peak_bytes == 0);
    setenv("DEVICE_FAULT", "card", 1);
    timing failing = roofs_of(&(roofs){0}, "f16", 0, false);
    assert_true(failing.peak_flops == 0 && failing.peak_bytes == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_arithmetic_has_its_roof_measured_once),
        cmocka_unit_test(an_emulated_or_failing_device_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
