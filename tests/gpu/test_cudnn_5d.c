/* cudnn-5d from end to end in the emulator, which takes in all of the cudnn backend: the graph's
 * description, the variant pack, the workspace, tuning and the separate bias.
 *
 * usage: test-emu-cudnn-5d DEVICE-MODULE BACKEND-MODULE
 * with CONVRIG_CUDNN naming the deviceless cuDNN. */
#include "exact_check.h"

#include <emulator.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const convrig_backend *backend;
static const uint64_t types[] = {CONVRIG_F32, CONVRIG_F16, CONVRIG_BF16};

/* This must come first: once loaded, the library stays. */
static void without_cudnn_it_is_unavailable(void **state)
{
    (void)state;
    char library[PATH_MAX];
    snprintf(library, sizeof library, "%s", getenv("CONVRIG_CUDNN"));
    convrig_problem problem = random_problem(CONVRIG_F16, 8, 8, 1);
    setenv("CONVRIG_CUDNN", "./no-such-library.so", 1);
    check_refusal(backend, "", &problem, CONVRIG_UNAVAILABLE, "no-such-library.so");
    setenv("CONVRIG_CUDNN", "libm.so.6", 1);
    check_refusal(backend, "", &problem, CONVRIG_UNAVAILABLE, "is not cuDNN 9");
    setenv("CONVRIG_CUDNN", library, 1);
}

static void random_shapes_are_exact(void **state)
{
    (void)state;
    for (int i = 0; i < 160; i++) {
        int64_t groups = random_in(1, 3), c = random_in(1, 20), k = random_in(1, 20);
        uint64_t needs = types[i % 3] | nth_job(i) | nth_kind(i);
        convrig_problem problem = random_problem(needs, c * groups, k * groups, groups);
        check_exactly(backend, "plans=1", &problem);
    }
    assert_int_equal(emu_allocated_bytes(), 0);
}

/* The sums are too short for a late bias to change them. */
static void every_plan_runs_in_the_tuning(void **state)
{
    (void)state;
    for (int i = 0; i < 8; i++) {
        convrig_problem problem = {.c = 5, .h = 4, .w = 5, .k = 8, .r = 3, .s = 3};
        problem.needs = types[i % 3] | nth_job(i);
        problem = complete_problem(problem);
        int64_t before = emu_count().graphs_launched;
        assert_mentions(check_exactly(backend, "", &problem), "cuDNN 9");
        assert_true(emu_count().graphs_launched > before);
    }
    assert_int_equal(emu_allocated_bytes(), 0);
}

/* On each axis in turn, the output padding is more than the stride and the trailing pad can hold.
 */
static void outputs_beyond_every_tap_get_the_epilogue(void **state)
{
    (void)state;
    for (int i = 0; i < 24; i++) {
        convrig_problem problem = {
            .n = 2, .c = 5, .d = 2, .h = 3, .w = 4, .k = 6, .t = 2, .r = 2, .s = 2};
        problem.needs = types[i % 3] | nth_job(i) | CONVRIG_3D | CONVRIG_TRANSPOSED;
        problem.dilation_d = problem.dilation_h = problem.dilation_w = 3;
        int64_t *const axes[] = {&problem.output_padding_d, &problem.output_padding_h,
                                 &problem.output_padding_w};
        *axes[i / 8] = 2;
        problem = complete_problem(problem);
        check_exactly(backend, "plans=2", &problem);
    }
}

static void an_output_that_is_all_padding_is_declined(void **state)
{
    (void)state;
    convrig_problem problem = {.needs = CONVRIG_F16 | CONVRIG_TRANSPOSED,
                               .c = 1,
                               .k = 1,
                               .dilation_h = 3,
                               .pad_top = 1,
                               .output_padding_h = 2};
    problem = complete_problem(problem);
    check_refusal(backend, "", &problem, CONVRIG_UNSUPPORTED, "no tap reaches y");
}

int main(int argc, char **argv)
{
    if (argc != 3 || !getenv("CONVRIG_CUDNN"))
        return 2;
    open_device(argv[1]);
    backend = load_backend(argv[2], 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_cudnn_it_is_unavailable),
        cmocka_unit_test(random_shapes_are_exact),
        cmocka_unit_test(every_plan_runs_in_the_tuning),
        cmocka_unit_test(outputs_beyond_every_tap_get_the_epilogue),
        cmocka_unit_test(an_output_that_is_all_padding_is_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
