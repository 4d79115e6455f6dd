/* Which roof a GPU's row gets, from a mock device whose roofs are about one, two and three million.
 */
#include "unit.h"

#include "timing/roofs.h"

static roofs mock_device(bool emulated)
{
    roofs made = {.gpu = {.setup = {.device_module = BUILD_DIR "/tests/plugins/host-device.so",
                                    .emulated = emulated},
                          .in_process = true}};
    sched_getaffinity(0, sizeof made.gpu.setup.cpus, &made.gpu.setup.cpus);
    return made;
}

static peaks roofs_of(roofs *known, const char *dtype, uint32_t math)
{
    conv_problem problem = problem_from(
        text_short("{input: [1, 1, 1, 1], filter: [1, 1, 1, 1], dtype: %s}", dtype).text);
    runner on_gpu = {.memory = CONVRIG_CUDA};
    candidate timed = candidate_start(&on_gpu, &problem, 0);
    timed.outcome.math = math;
    return roofs_for(known, &timed);
}

static void each_arithmetic_has_its_roof_measured_once(void **state)
{
    roofs known = mock_device(false);
    peaks f32 = roofs_of(&known, "f32", 0), f16 = roofs_of(&known, "f16", 0);
    assert_in_range(f32.bytes, 1000000, 1000009);
    assert_in_range(f32.flops, 2000000, 2000009);
    assert_in_range(f16.flops, 3000000, 3000009);
    assert_true(f16.bytes == f32.bytes);
    assert_true(roofs_of(&known, "bf16", CONVRIG_MATH_TF32).flops == f16.flops);
    assert_true(roofs_of(&known, "f32", CONVRIG_MATH_TF32).flops == f16.flops / 2);
}

static void an_emulated_or_failing_device_has_none(void **state)
{
    roofs of_emulator = mock_device(true), of_broken_card = mock_device(false);
    peaks emulated = roofs_of(&of_emulator, "f16", 0);
    assert_true(emulated.flops == 0 && emulated.bytes == 0);
    setenv("DEVICE_FAULT", "card", 1);
    peaks failing = roofs_of(&of_broken_card, "f16", 0);
    assert_true(failing.flops == 0 && failing.bytes == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_arithmetic_has_its_roof_measured_once),
        cmocka_unit_test(an_emulated_or_failing_device_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
