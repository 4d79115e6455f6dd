/* usage: test-gpu-tensor-core DEVICE-MODULE BACKEND-MODULE KERNEL... */
#include "exact_check.h"

#include <stdio.h>
#include <string.h>

static const convrig_backend *backend;
static char **tiles;

/* Every eight cases meet each type, with and without a bias, and with each output type. */
static uint64_t needs_of_case(int index)
{
    return (index & 1 ? CONVRIG_BF16 : CONVRIG_F16) | (index & 2 ? CONVRIG_BIAS : 0) |
           (index % 3 == 2 ? CONVRIG_RELU : 0) | (index & 4 ? CONVRIG_F32_OUTPUT : 0);
}

static void check_tile(const char *tile, int splits, const convrig_problem *wanted)
{
    char options[64];
    convrig_problem problem = fit_to_kernel(tile, *wanted);
    snprintf(options, sizeof options, "kernel=%s,split=%d", tile, splits);
    const char *note = check_exactly(backend, options, &problem);
    assert_mentions(note, tile);
    assert_true((splits > 1) == (strstr(note, "split") != NULL));
}

static void the_tiles_under_test_are_all_there_are(void **state)
{
    (void)state;
    char expected[400] = "kernel is one of auto, ";
    for (char **tile = tiles; *tile; tile++)
        snprintf(strchr(expected, '\0'), 24, "%s, ", *tile);
    snprintf(strchr(expected, '\0'), 32, "stem, depthwise;");
    convrig_problem problem = random_problem(CONVRIG_F16, 16, 16, 1);
    check_refusal(backend, "kernel=1x1", &problem, CONVRIG_ERROR, expected);
}

static void every_tile_is_exact_on_random_shapes(void **state)
{
    (void)state;
    for (char **tile = tiles; *tile; tile++) {
        for (int i = 0; i < 24; i++) {
            convrig_problem problem =
                random_problem(needs_of_case(i), random_in(1, 70), random_in(1, 70), 1);
            check_tile(*tile, 1, &problem);
        }
    }
}

/* Several tiles each way with a tail on each, and a sum that goes round the ring of stages. */
static void every_tile_is_exact_on_a_large_shape(void **state)
{
    (void)state;
    convrig_problem problem = {.c = 70, .h = 13, .w = 15, .k = 261, .r = 3, .s = 2, .n = 2};
    problem.needs = CONVRIG_F16 | CONVRIG_BIAS;
    problem = complete_problem(problem);
    for (char **tile = tiles; *tile; tile++)
        check_tile(*tile, 1, &problem);
}

static void every_tile_is_exact_with_split_k(void **state)
{
    (void)state;
    for (char **tile = tiles; *tile; tile++) {
        for (int i = 0; i < 8; i++) {
            convrig_problem problem =
                random_problem(needs_of_case(i), random_in(65, 130), random_in(1, 40), 1);
            check_tile(*tile, (int)random_in(2, 9), &problem);
        }
    }
}

static void every_tile_is_exact_with_groups(void **state)
{
    (void)state;
    for (char **tile = tiles; *tile; tile++) {
        for (int i = 0; i < 4; i++) {
            int64_t groups = random_in(2, 3), c = 16 * random_in(1, 2), k = 16 * random_in(1, 5);
            convrig_problem problem =
                random_problem(needs_of_case(i), c * groups, k * groups, groups);
            check_tile(*tile, 1, &problem);
        }
    }
}

static void the_stem_kernel_is_exact(void **state)
{
    (void)state;
    for (int i = 0; i < 48; i++) {
        convrig_problem problem =
            random_problem(needs_of_case(i), random_in(1, 4), random_in(1, 70), 1);
        assert_string_equal(check_exactly(backend, "kernel=stem", &problem), "stem");
    }
    convrig_problem resnet = {.n = 2, .c = 3, .h = 70, .w = 38, .k = 64, .r = 7, .s = 7};
    resnet.needs = CONVRIG_F16 | CONVRIG_BIAS;
    resnet.stride_h = resnet.stride_w = 2;
    resnet.pad_top = resnet.pad_bottom = resnet.pad_left = resnet.pad_right = 3;
    resnet = complete_problem(resnet);
    check_exactly(backend, "kernel=stem", &resnet);
}

static void the_depthwise_kernel_is_exact(void **state)
{
    (void)state;
    for (int i = 0; i < 48; i++) {
        int64_t channels = random_in(2, 70);
        convrig_problem problem = random_problem(needs_of_case(i), channels, channels, channels);
        assert_string_equal(check_exactly(backend, "", &problem), "depthwise");
    }
}

/* A grid's second and third axes end at 65,535. */
static void axes_past_16_bits_are_exact(void **state)
{
    (void)state;
    enum { LONG = 65539 };
    const convrig_problem shapes[] = {
        {.n = LONG, .c = 2, .h = 1, .w = 1, .k = 2}, {.c = 2, .h = LONG, .w = 1, .k = 2, .r = 2},
        {.c = 2, .h = 1, .w = LONG, .k = 2, .s = 2}, {.c = 2, .h = 1, .w = 1, .k = LONG},
        {.c = LONG, .h = 1, .w = 1, .k = 2},
    };
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        convrig_problem problem = shapes[i];
        problem.needs = CONVRIG_F16;
        problem = complete_problem(problem);
        check_tile("64x64", 1, &problem);
        if (problem.c == problem.k) {
            problem.groups = problem.c;
            problem = complete_problem(problem);
            check_exactly(backend, "kernel=depthwise", &problem);
        }
    }
}

static void tuning_ends_in_an_exact_plan(void **state)
{
    (void)state;
    for (int64_t channels = 3; channels <= 30; channels += 27) {
        convrig_problem problem = {.c = channels, .h = 8, .w = 8, .k = 20, .r = 3, .s = 3};
        problem.needs = CONVRIG_BF16 | CONVRIG_BIAS;
        problem = complete_problem(problem);
        const char *note = check_exactly(backend, "", &problem);
        assert_mentions(note, "fastest of");
        assert_null(strstr(note, "threw out"));
    }
}

static void kernels_can_be_left_out(void **state)
{
    (void)state;
    char options[400] = "without=stem";
    for (char **tile = tiles + 1; *tile; tile++)
        snprintf(strchr(options, '\0'), 24, "+%s", *tile);
    convrig_problem problem = random_problem(CONVRIG_F16, 3, 8, 1);
    const char *note = check_exactly(backend, options, &problem);
    assert_string_equal(strchr(note, ' ') + 1, *tiles);
}

static void what_no_kernel_takes_is_unsupported(void **state)
{
    (void)state;
    convrig_problem problem = random_problem(CONVRIG_F16, 12, 12, 3);
    check_refusal(backend, "", &problem, CONVRIG_UNSUPPORTED, "groups");
    problem = random_problem(CONVRIG_F16, 5, 8, 1);
    check_refusal(backend, "kernel=stem", &problem, CONVRIG_UNSUPPORTED, "options");
    problem = complete_problem(
        (convrig_problem){.needs = CONVRIG_F16, .n = 1 << 20, .c = 1, .h = 32, .w = 32, .k = 1});
    check_refusal(backend, "", &problem, CONVRIG_UNSUPPORTED, "2^30");
}

static void bad_options_are_errors(void **state)
{
    (void)state;
    convrig_problem problem = random_problem(CONVRIG_F16, 16, 16, 1);
    check_refusal(backend, "tile=64x64", &problem, CONVRIG_ERROR, "takes kernel, split");
    check_refusal(backend, "split=0", &problem, CONVRIG_ERROR, "from 1 to");
    check_refusal(backend, "split=2x", &problem, CONVRIG_ERROR, "from 1 to");
    check_refusal(backend, "split=1,kernel", &problem, CONVRIG_ERROR, "needs a value");
    check_refusal(backend, "without=stem+1x1", &problem, CONVRIG_ERROR, "not '1x1'");
    char long_value[400];
    snprintf(long_value, sizeof long_value, "kernel=%0390d", 1);
    check_refusal(backend, long_value, &problem, CONVRIG_ERROR, "too long");
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    open_device(argv[1]);
    backend = load_backend(argv[2], 0);
    tiles = argv + 3;
    skip_if_unavailable(backend);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tiles_under_test_are_all_there_are),
        cmocka_unit_test(every_tile_is_exact_on_random_shapes),
        cmocka_unit_test(every_tile_is_exact_on_a_large_shape),
        cmocka_unit_test(every_tile_is_exact_with_split_k),
        cmocka_unit_test(every_tile_is_exact_with_groups),
        cmocka_unit_test(the_stem_kernel_is_exact),
        cmocka_unit_test(the_depthwise_kernel_is_exact),
        cmocka_unit_test(axes_past_16_bits_are_exact),
        cmocka_unit_test(tuning_ends_in_an_exact_plan),
        cmocka_unit_test(kernels_can_be_left_out),
        cmocka_unit_test(what_no_kernel_takes_is_unsupported),
        cmocka_unit_test(bad_options_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
