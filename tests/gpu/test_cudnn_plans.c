/* The cudnn backend's own `prepare`, against the real library's planner for an H100.
 *
 * usage: test-cudnn-plans DEVICE-MODULE CUDNN-MODULE SUITE.yaml...
 * with CONVRIG_CUDNN naming the deviceless cuDNN. */
#include "emu/cudnn_counts.h"
#include "exact_check.h"

#include "config/config.h"
#include "model/abi.h"

#include <emulator.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const convrig_backend *backend;
static char **suites;
static const cudnn_counts *counts;

static convrig_plan plan_for(const char *options, const convrig_problem *problem)
{
    convrig_call call = {.problem = problem, .options = options, .stream = device_info.stream};
    convrig_plan plan = {0};
    /* `prepare` runs even a lone plan, which on a real layer would take minutes here. */
    emu_set_dry_run(strstr(options, "plans=1") != NULL);
    if (backend->prepare(&call, &plan) != CONVRIG_OK) {
        print_error("%s\n", describe_problem(problem));
        assert_succeeds(plan.note);
    }
    backend->release(&plan);
    return plan;
}

/* Comparing every pair field by field would take longer than the planning. */
static bool came_earlier(const case_list *cases, const uint64_t *hashes, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (hashes[i] == hashes[index] &&
            problem_equal(&cases->items[i].problem, &cases->items[index].problem))
            return true;
    return false;
}

static void every_suite_reaches_a_plan_in_every_type_and_direction(void **state)
{
    (void)state;
    case_list cases = {0};
    config_overrides overrides = {.dtypes = CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16,
                                  .directions = ALL_DIRECTIONS};
    for (char **suite = suites; *suite; suite++) {
        error err;
        if (!config_load(*suite, &overrides, &cases, NULL, &err))
            assert_succeeds(err.message);
    }
    size_t planned = 0;
    uint64_t *hashes = calloc(cases.count + 1, sizeof *hashes);
    assert_non_null(hashes);
    for (size_t i = 0; i < cases.count; i++) {
        hashes[i] = problem_stable_hash(0, &cases.items[i].problem);
        const convrig_problem plain = abi_problem(&cases.items[i].problem), *problem = &plain;
        /* Only engines compiled at run time widen the output: test_cudnn_compiled.c has those. */
        if (problem->needs & (~backend->takes | CONVRIG_F32_OUTPUT) ||
            came_earlier(&cases, hashes, i))
            continue;
        /* To save time, the types take turns in the backward directions. */
        if (!(problem->needs & CONVRIG_FORWARD) && (i + i / 3 + i / 9) % 3)
            continue;
        int64_t before = counts->on_tensor_cores;
        assert_int_equal(plan_for("plans=1", problem).math & CONVRIG_MATH_TF32, 0);
        if (problem->needs & CONVRIG_F32)
            assert_int_equal(counts->on_tensor_cores, before);
        planned++;
    }
    print_message("planned %zu distinct problems of %zu cases\n", planned, cases.count);
    assert_true(planned > 0);
    free(hashes);
    case_list_free(&cases);
}

static convrig_problem layer(uint64_t needs, int64_t batch, int64_t channels, int64_t side)
{
    convrig_problem problem = {.n = batch, .c = channels, .k = channels, .h = side, .w = side};
    problem.needs = needs;
    problem.r = problem.s = 3;
    return complete_problem(problem);
}

static void only_math_tf32_puts_f32_on_tensor_cores(void **state)
{
    (void)state;
    for (uint64_t bias = 0; bias <= CONVRIG_BIAS; bias += CONVRIG_BIAS) {
        convrig_problem small = layer(CONVRIG_F32 | bias, 1, 8, 4);
        int64_t before = counts->on_tensor_cores;
        plan_for("", &small);
        plan_for("math=strict", &small);
        assert_int_equal(counts->on_tensor_cores, before);
        plan_for("math=tf32", &small);
        assert_true(counts->on_tensor_cores > before);

        convrig_problem large = layer(CONVRIG_F32 | bias, 32, 128, 28);
        assert_int_equal(plan_for("math=tf32,plans=1", &large).math & CONVRIG_MATH_TF32,
                         CONVRIG_MATH_TF32);
    }
}

static void tensor_cores_on_16_bit_inputs_are_no_departure(void **state)
{
    (void)state;
    convrig_problem problem = layer(CONVRIG_F16 | CONVRIG_BIAS, 32, 128, 28);
    int64_t before = counts->on_tensor_cores;
    convrig_plan plan = plan_for("plans=1", &problem);
    assert_true(counts->on_tensor_cores > before);
    assert_int_equal(plan.math, 0);
    assert_mentions(plan.note, "fused bias");
    problem.needs |= CONVRIG_RELU;
    assert_mentions(plan_for("plans=1", &problem).note, "fused bias and ReLU");
}

/* The first plan refuses when it is alone, and again beside the second. */
static void a_plan_that_refuses_to_run_gives_way_to_the_next(void **state)
{
    (void)state;
    convrig_problem problem = layer(CONVRIG_F16, 1, 8, 8);
    setenv("EMU_CUDNN_REFUSALS", "2", 1);
    convrig_plan plan = plan_for("plans=1", &problem);
    assert_mentions(plan.note, "plan 2 of 2; threw out engine");
}

static void a_wrong_output_size_is_an_error(void **state)
{
    (void)state;
    convrig_problem problem = layer(CONVRIG_F16, 1, 8, 8);
    problem.p++;
    check_refusal(backend, "plans=1", &problem, CONVRIG_ERROR, "BAD_PARAM");
}

static void bad_options_are_errors(void **state)
{
    (void)state;
    convrig_problem problem = layer(CONVRIG_F32, 1, 8, 8);
    check_refusal(backend, "math=fast", &problem, CONVRIG_ERROR, "strict or tf32");
    check_refusal(backend, "plans=-1", &problem, CONVRIG_ERROR, "from 1 to");
    check_refusal(backend, "tf32", &problem, CONVRIG_ERROR, "takes math, plans");
}

int main(int argc, char **argv)
{
    const char *library_path = getenv("CONVRIG_CUDNN");
    void *library = library_path ? dlopen(library_path, RTLD_NOW) : NULL;
    if (argc < 4 || !library)
        return 2;
    const cudnn_counts *(*counts_of)(void) = dlsym(library, "emu_cudnn_counts");
    counts = counts_of();
    open_device(argv[1]);
    backend = load_backend(argv[2], 0);
    suites = argv + 3;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_suite_reaches_a_plan_in_every_type_and_direction),
        cmocka_unit_test(only_math_tf32_puts_f32_on_tensor_cores),
        cmocka_unit_test(tensor_cores_on_16_bit_inputs_are_no_departure),
        cmocka_unit_test(a_plan_that_refuses_to_run_gives_way_to_the_next),
        cmocka_unit_test(a_wrong_output_size_is_an_error),
        cmocka_unit_test(bad_options_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
