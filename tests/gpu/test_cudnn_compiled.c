/* Planning where cuDNN's engines that compile at run time are on offer, as they are on a GPU.
 *
 * usage: test-cudnn-compiled CONFIGS-FOLDER
 * with CONVRIG_CUDNN naming the deviceless cuDNN, and EMU_CUDNN_DRIVER the driver's stub. */
#include "emu/cudnn_counts.h"
#include "support.h"

#include "config/config.h"
#include "cudnn/plans.h"
#include "model/abi.h"

#include <dlfcn.h>
#include <stdlib.h>

static const char *configs;
static const cudnn_counts *counts;

static case_list load_suite(const char *name, uint64_t dtypes, int64_t batch)
{
    case_list cases = {0};
    error err;
    char *path = alloc_format("%s/%s.yaml", configs, name);
    if (!config_load(path, &(config_overrides){.dtypes = dtypes, .batch = batch}, &cases, NULL,
                     &err))
        assert_succeeds(err.message);
    free(path);
    /* The generated part of the edge suite would take minutes to plan, and each epilogue compiles
     * an engine. */
    case_list_select(
        &cases, &(string_list){0},
        &(string_list){
            (char *[]){"cover/*", "sequence/*", "real/*", "epilogue/*", "int8/*", "fp8/*"}, 6});
    return cases;
}

static size_t count_plans(const conv_problem *problem, size_t most)
{
    const convrig_problem plain = abi_problem(problem);
    plan_list list = {0};
    assert_succeeds(plans_find(&list, &plain, (plan_policy){.max_plans = most}));
    size_t count = list.count;
    assert_succeeds(plans_free(&list));
    return count;
}

/* Without a plan, an engine that was compiled would have been compiled for nothing. */
static bool plans_with_one_try(const conv_case *item)
{
    cudnn_counts before = *counts;
    size_t found = count_plans(&item->problem, 1);
    if (counts->compiled - before.compiled > (int64_t)found)
        fail_msg("%s compiles an engine that it does not use", item->name);
    return found == 1;
}

static void one_plan_compiles_at_most_its_own_engine(void **state)
{
    (void)state;
    case_list cases = load_suite("edge", CONVRIG_F16, 0);
    int64_t before = counts->compiled;
    for (const conv_case *item = cases.items; item < cases.items + cases.count; item++)
        if (!(problem_needs(&item->problem) & CONVRIG_F32_OUTPUT) && !plans_with_one_try(item))
            fail_msg("%s has no plan", item->name);
    print_message("%zu cases compile %d engines\n", cases.count, (int)(counts->compiled - before));
    assert_true(counts->compiled > before);
    case_list_free(&cases);
}

static void an_f32_output_needs_a_fused_epilogue(void **state)
{
    (void)state;
    case_list cases = load_suite("edge", CONVRIG_F16 | CONVRIG_BF16, 0);
    int rows[2][2] = {0}; /* by whether it is forward, and whether it has a plan */
    for (const conv_case *item = cases.items; item < cases.items + cases.count; item++) {
        uint64_t needs = problem_needs(&item->problem);
        if (!(needs & CONVRIG_F32_OUTPUT) || needs & CONVRIG_TRANSPOSED)
            continue;
        int64_t fallbacks = counts->fallback_lists;
        bool planned = plans_with_one_try(item);
        assert_int_equal(planned, (needs & CONVRIG_EPILOGUES) != 0);
        assert_int_equal(counts->fallback_lists > fallbacks, !planned);
        rows[(needs & CONVRIG_FORWARD) != 0][planned]++;
    }
    print_message("no plan for %d of %d forward rows, and %d of %d backward\n", rows[1][0],
                  rows[1][0] + rows[1][1], rows[0][0], rows[0][0] + rows[0][1]);
    assert_true(rows[1][1] > 0 && rows[1][0] > 0 && rows[0][0] > 0);
    case_list_free(&cases);
}

/* With ragged channels, cuDNN 9.19 offers an engine that then fails to compile. That is no error.
 */
static void a_transposed_f32_output_needs_aligned_channels_too(void **state)
{
    (void)state;
    case_list cases = load_suite("edge", CONVRIG_F16, 0);
    int rows = 0;
    for (conv_case *item = cases.items; item < cases.items + cases.count; item++) {
        uint64_t needs = problem_needs(&item->problem);
        if (!(needs & CONVRIG_F32_OUTPUT) || !(needs & CONVRIG_TRANSPOSED))
            continue;
        /* The data gradient is a plain forward convolution, which the fallback list may widen. */
        assert_int_equal(count_plans(&item->problem, 1), (needs & CONVRIG_BACKWARD_DATA) != 0);
        if (!(needs & CONVRIG_FORWARD))
            continue;
        item->problem.c = item->problem.k = 16;
        assert_true(plans_with_one_try(item));
        rows++;
    }
    assert_true(rows > 0);
    case_list_free(&cases);
}

static void whole_epilogues_compile_into_one_engine(void **state)
{
    (void)state;
    const uint64_t steps = CONVRIG_SCALE | CONVRIG_BIAS | CONVRIG_RESIDUAL;
    const uint64_t kinds[] = {CONVRIG_F16 | CONVRIG_GELU, CONVRIG_E4M3 | CONVRIG_SILU,
                              CONVRIG_S8 | CONVRIG_S8_OUTPUT | CONVRIG_RELU};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        convrig_problem problem = {
            .needs = kinds[i] | steps, .c = 32, .h = 8, .w = 8, .k = 32, .r = 3, .s = 3};
        problem = complete_problem(problem);
        plan_list list = {0};
        assert_succeeds(plans_find(&list, &problem, (plan_policy){.max_plans = 1}));
        assert_int_equal(list.count, 1);
        assert_int_equal(list.plans[0].fused, problem.needs & CONVRIG_EPILOGUES);
        assert_succeeds(plans_free(&list));
    }
}

/* The fallback list has an engine for these layers that compiles. */
static void tuning_resnet50_compiles_nothing(void **state)
{
    (void)state;
    case_list cases = load_suite("resnet50", CONVRIG_F16, 32);
    cudnn_counts before = *counts;
    for (size_t i = 0; i < cases.count; i++)
        assert_true(count_plans(&cases.items[i].problem, SIZE_MAX) > 1);
    assert_int_equal(counts->fallback_lists, before.fallback_lists);
    assert_int_equal(counts->compiled, before.compiled);
    case_list_free(&cases);
}

int main(int argc, char **argv)
{
    const char *library_path = getenv("CONVRIG_CUDNN");
    void *library = library_path ? dlopen(library_path, RTLD_NOW) : NULL;
    if (argc != 2 || !library || cudnn_start())
        return 2;
    const cudnn_counts *(*counts_of)(void) = dlsym(library, "emu_cudnn_counts");
    counts = counts_of();
    configs = argv[1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_plan_compiles_at_most_its_own_engine),
        cmocka_unit_test(an_f32_output_needs_a_fused_epilogue),
        cmocka_unit_test(a_transposed_f32_output_needs_aligned_channels_too),
        cmocka_unit_test(whole_epilogues_compile_into_one_engine),
        cmocka_unit_test(tuning_resnet50_compiles_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
