/* usage: test-gpu-hopper DEVICE-MODULE WGMMA-MODULE KERNEL...
 *
 * What is particular to the persistent kernels: blocks with several tiles, the limits of tensor
 * maps, and strips that start or end in the padding. */
#include "exact_check.h"

#include <cuda_runtime_api.h>

#include <stdio.h>
#include <string.h>

static const convrig_backend *backend;
static char **kernels;

static const char *options_for(const char *kernel, int splits)
{
    static char options[64];
    snprintf(options, sizeof options, "kernel=%s,split=%d", kernel, splits);
    return options;
}

static void check_family(const char *family, convrig_problem problem, bool is_taken)
{
    int members = 0;
    problem.needs |= CONVRIG_F16;
    problem = complete_problem(problem);
    for (char **kernel = kernels; *kernel; kernel++) {
        if (!is_of_family(*kernel, family))
            continue;
        members++;
        if (is_taken)
            check_exactly(backend, options_for(*kernel, 1), &problem);
        else
            check_refusal(backend, options_for(*kernel, 1), &problem, CONVRIG_UNSUPPORTED, "takes");
    }
    assert_true(members > 0);
}

/* A block's tiles share their weights in the tall shape, and not in the wide one. */
static void blocks_work_through_several_tiles(void **state)
{
    (void)state;
    int multiprocessors;
    assert_int_equal(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0),
                     cudaSuccess);
    for (char **kernel = kernels; *kernel; kernel++) {
        convrig_problem tall = {.c = 17, .k = 65, .h = 9, .w = 17, .r = 2, .pad_top = 1};
        tall.needs = CONVRIG_BF16 | CONVRIG_BIAS;
        tall.n = 5 * multiprocessors;
        tall = fit_to_kernel(*kernel, tall);
        assert_mentions(check_exactly(backend, options_for(*kernel, 1), &tall), "resident");

        convrig_problem wide = {.n = 3, .h = 3, .w = 4, .s = 3, .groups = 5 * multiprocessors + 1};
        wide.needs = CONVRIG_F16;
        wide.c = 80 * wide.groups;
        wide.k = 16 * wide.groups;
        if (is_of_family(*kernel, "im2col")) { /* its maps cannot hold so many groups */
            wide.n = wide.groups = 1;
            wide.c = 80;
            wide.k = 256 * (int64_t)(multiprocessors + 1);
        }
        wide = fit_to_kernel(*kernel, wide);
        for (int splits = 1; splits <= 2; splits++)
            assert_null(
                strstr(check_exactly(backend, options_for(*kernel, splits), &wide), "resident"));
    }
}

static void im2col_goes_to_the_limits_of_its_maps(void **state)
{
    (void)state;
    for (int past = 0; past <= 1; past++) {
        const convrig_problem limits[] = {
            {.c = 3, .h = 4, .w = 5, .k = 3, .pad_top = 16 + past},
            {.c = 3, .h = 4, .w = 5, .k = 3, .pad_left = 16 + past},
            {.c = 3, .h = 4, .w = 5, .k = 3, .pad_bottom = 15 + past},
            {.c = 3, .h = 4, .w = 25, .k = 3, .s = 17 + past},
            {.c = 3, .h = 20, .w = 3, .k = 3, .r = 2, .dilation_h = 30 + past, .pad_bottom = 15},
            {.c = 3, .h = 30, .w = 30, .k = 3, .stride_h = 3, .stride_w = 8 + past},
            {.c = 2048 + past, .h = 3, .w = 3, .k = 3, .r = 2, .n = 2},
        };
        for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
            check_family("im2col", limits[i], !past);
    }
    /* A group whose blocks lie in two maps. */
    check_family("im2col", (convrig_problem){.c = 480, .h = 3, .w = 4, .k = 48, .groups = 3}, true);
}

static void tiled_takes_only_whole_boxes_of_plain_1x1_layers(void **state)
{
    (void)state;
    convrig_problem plain = {.c = 128, .h = 3, .w = 4, .k = 32, .groups = 2};
    check_family("tiled", plain, true);
    convrig_problem others[] = {plain, plain, plain, plain};
    others[0].c = 96;
    others[1].stride_w = 2;
    others[2].pad_bottom = 1;
    others[3].r = 2;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        check_family("tiled", others[i], false);
}

/* Whole tiles, and whole images' ends, see nothing but padding. */
static void strips_are_exact_amid_wide_padding(void **state)
{
    (void)state;
    for (int i = 0; i < 24; i++) {
        convrig_problem problem = random_problem(0, random_in(1, 40), 3, 1);
        int64_t *const pads[] = {&problem.pad_top, &problem.pad_bottom, &problem.pad_left,
                                 &problem.pad_right};
        for (int side = 0; side < 4; side++)
            *pads[side] += random_in(0, 1) * random_in(0, 30);
        const char *family = i % 2 ? "halo" : "bulk";
        check_family(family, fit_to_kernel(family, problem), true);
    }
}

static void strips_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    check_family("halo", (convrig_problem){.c = 3, .h = 3, .w = 4000, .k = 3, .r = 3}, false);
    check_family("halo", (convrig_problem){.c = 3, .h = 9, .w = 9, .k = 3, .r = 2, .s = 5}, false);
    check_family("bulk", (convrig_problem){.c = 3, .h = 9, .w = 9, .k = 3, .r = 2}, false);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    open_device(argv[1]);
    backend = load_backend(argv[2], 0);
    kernels = argv + 3;
    skip_if_unavailable(backend);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_work_through_several_tiles),
        cmocka_unit_test(im2col_goes_to_the_limits_of_its_maps),
        cmocka_unit_test(tiled_takes_only_whole_boxes_of_plain_1x1_layers),
        cmocka_unit_test(strips_are_exact_amid_wide_padding),
        cmocka_unit_test(strips_that_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
