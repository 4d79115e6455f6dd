/* Every variant of the weight gradient's methods, on every instruction set, called directly. */
#include "shell.h"
#include "unit.h"

#include "gradient/gradient.h"
#include "reference.h"
#include "tensor/fill.h"

#include <omp.h>
#include <string.h>

/* The path is that of the best guess, with vectors of 16 lanes. */
static const struct {
    const char *path, *shape;
} layers[] = {
    {"dense", "input: [3, 80, 5, 7], filter: [48, 80, 1, 1]"},
    {"dense", "input: [2, 70, 11, 9], filter: [21, 70, 1, 1], stride: 2"},
    {"dense", "input: [2, 32, 13, 18], filter: [19, 32, 3, 3], pad: [0, 2, 3, 1]"},
    {"dense", "input: [1, 32, 9, 11], filter: [16, 32, 3, 3], pad: 12, dilation: 12"},
    {"dense", "input: [1, 20, 6, 7], filter: [9, 20, 9, 8], pad: [9, 3, 2, 10], stride: [3, 2]"},
    {"dense", "input: [2, 75, 6, 5], filter: [63, 25, 2, 3], pad: 1, groups: 3"},
    {"dense", "input: [2, 48, 6, 7], filter: [96, 16, 3, 3], pad: 1, groups: 3"},
    {"dense", "input: [1, 32, 3, 6, 5], filter: [24, 32, 3, 3, 3], pad: [3, 1, 1]"},
    {"dense", "input: [1, 3, 5, 9], filter: [2, 3, 1, 2], dilation: 3"},
    {"dense", "transposed: true, input: [2, 20, 4, 5], filter: [20, 32, 3, 3], stride: 2, "
              "output_padding: 1"},
    {"dense", "input: [3, 32, 5, 1], filter: [17, 32, 2, 2], pad: [1, 0, 2, 1]"},
    {"stem", "input: [2, 3, 17, 21], filter: [70, 3, 7, 7], stride: 2, pad: 3"},
    {"stem", "input: [1, 1, 3, 700], filter: [33, 1, 2, 5], pad: [0, 3, 7, 6], dilation: [2, 1]"},
    {"stem", "input: [2, 2, 4, 5, 9], filter: [16, 2, 3, 3, 3], pad: 1, stride: [2, 1, 1]"},
    {"stem", "input: [1, 4, 8, 12], filter: [40, 4, 4, 4], stride: 4"},
    {"stem", "input: [2, 24, 9, 9], filter: [48, 24, 1, 1]"},
    {"depthwise", "input: [3, 40, 13, 9], filter: [40, 1, 3, 3], pad: 1, groups: 40"},
    {"depthwise", "input: [2, 32, 10, 12], filter: [32, 1, 3, 3], pad: 1, stride: 2, groups: 32"},
    {"depthwise", "input: [1, 19, 9, 16], filter: [19, 1, 5, 5], pad: 2, groups: 19"},
    {"depthwise", "input: [1, 16, 9, 7], filter: [16, 1, 4, 5], pad: [5, 0, 4, 1], stride: 2, "
                  "dilation: [2, 1], groups: 16"},
    {"depthwise", "input: [2, 16, 7, 2], filter: [16, 1, 7, 7], pad: [3, 3, 9, 0], groups: 16"},
    {"depthwise",
     "input: [1, 17, 4, 3, 11], filter: [17, 1, 3, 2, 7], pad: 3, stride: 2, groups: 17"},
    {"depthwise", "input: [1, 2, 300, 1], filter: [2, 1, 3, 3], pad: 1, groups: 2"},
    {"lanewise", "input: [2, 21, 9, 22], filter: [21, 1, 3, 3], pad: 2, dilation: 2, groups: 21"},
    {"lanewise", "input: [1, 16, 9, 8], filter: [16, 1, 7, 1], pad: [3, 0], groups: 16"},
    {"lanewise", "input: [1, 16, 9, 8], filter: [16, 1, 5, 2], stride: 3, groups: 16"},
    {"lanewise", "input: [1, 18, 9, 10], filter: [18, 1, 9, 9], pad: 4, groups: 18"},
    {"lanewise", "input: [2, 20, 6, 9], filter: [40, 1, 3, 3], pad: 1, groups: 20"},
    {"lanewise", "input: [2, 64, 7, 9], filter: [64, 4, 3, 3], pad: 1, stride: 2, groups: 16"},
    {"lanewise", "input: [1, 42, 5, 6], filter: [133, 6, 2, 2], groups: 7"},
};

static const method *const methods[] = {&gradient_method, &bf16_gradient_method,
                                        &winograd_gradient_method};
static const uint32_t math_of[] = {0, CONVRIG_MATH_FLUSH, CONVRIG_MATH_TRANSFORM};

typedef struct {
    conv_problem problem;
    tensor x, dy, dw;
    double *expected;
} specimen;

static tensor make_tensor(const conv_problem *problem, tensor_id id, fill_kind values)
{
    tensor made = tensor_describe(problem, id, CONVRIG_NC1HWC0);
    assert_int_equal(posix_memalign(&made.data, 64, tensor_bytes(&made)), 0);
    if (problem_reads(problem, id))
        fill_tensor(&(fill){.kind = values}, problem, id, 1, &made, 1);
    return made;
}

static conv_problem gradient_of(const char *shape, uint64_t types)
{
    char *yaml = alloc_format("{%s}", shape);
    conv_problem problem = problem_from(yaml);
    free(yaml);
    problem_set_needs(&problem, types | CONVRIG_BACKWARD_WEIGHTS);
    return problem;
}

static specimen make_specimen(conv_problem problem, fill_kind values)
{
    specimen made = {problem, make_tensor(&problem, TENSOR_X, values),
                     make_tensor(&problem, TENSOR_Y, values),
                     make_tensor(&problem, TENSOR_W, values)};
    int64_t count;
    double *x = plain_copy(&made.x, &count), *dy = plain_copy(&made.dy, &count);
    const box whole = tensor_whole(&made.dw);
    made.expected = alloc_zeroed((size_t)box_elements(&whole), sizeof(double));
    assert_true(
        reference_fast(AS_ABI(&problem), &(reference_inputs){x, NULL, NULL, dy}, made.expected, 1));
    free(x);
    free(dy);
    return made;
}

static void free_specimen(specimen *self)
{
    free(self->x.data);
    free(self->dy.data);
    free(self->dw.data);
    free(self->expected);
}

/* On small integers the direct paths are exact, and a transform stays far closer than one product.
 */
static bool dw_is_right(const specimen *self, bool transform)
{
    const tensor *dw = &self->dw;
    int64_t taps = tensor_plane_pixels(dw);
    for (int64_t i = 0; i < dw->padded[0] * dw->padded[1] * taps; i++) {
        int64_t tap = i % taps, c = i / taps % dw->padded[1], k = i / taps / dw->padded[1];
        bool pad = k >= dw->dims[0] || c >= dw->dims[1];
        double sum = pad ? 0 : self->expected[(k * dw->dims[1] + c) * taps + tap];
        double allowed =
            transform && !pad ? 0.01 + 2 * limits_of(dw->type).roundoff * fabs(sum) : 0;
        double got = convrig_load(dw->type, dw->data, tensor_offset(dw, k, c, tap));
        if (!(fabs(got - round_to(dw->type, (float)sum)) <= allowed))
            return false;
    }
    return true;
}

static void run_plan(const method *how, convrig_call call, const convrig_plan *plan,
                     const specimen *with)
{
    call.x = with->x.data;
    call.y = with->dy.data;
    call.w = memset(with->dw.data, 0xff, tensor_bytes(&with->dw));
    assert_int_equal(posix_memalign(&call.workspace, 64, plan->workspace_bytes), 0);
    memset(call.workspace, 0xff, plan->workspace_bytes);
    how->run(plan->state, &call);
    free(call.workspace);
}

/* Returns how many variants of the method take it. */
static int check_variants(size_t index, isa set, const char *options, int threads,
                          const specimen *with)
{
    const convrig_call call = {AS_ABI(&with->problem), options, .threads = threads};
    const method *how = methods[index];
    int taken = 0;
    for (int variant = 0; variant < how->variants && !(call.problem->needs & ~how->takes);
         variant++) {
        convrig_plan plan = {0};
        if (how->prepare(&call, set, variant, &plan) != CONVRIG_OK)
            continue;
        assert_int_equal(plan.math, math_of[index]);
        run_plan(how, call, &plan, with);
        if (!dw_is_right(with, plan.math & CONVRIG_MATH_TRANSFORM))
            fail_msg("%s on %d threads (%s) is wrong for %s", options, threads, plan.note,
                     problem_to_yaml(&with->problem));
        how->release(plan.state);
        taken++;
    }
    return taken;
}

/* The state is the option that names an instruction set. */
static void every_variant_is_right(void **state)
{
    static const uint64_t types[] = {CONVRIG_F32, CONVRIG_F16, CONVRIG_BF16};
    isa set;
    convrig_plan refusal;
    if (!isa_choose(*state, &set, &refusal))
        skip_because(refusal.note);
    int taken[COUNT_OF(methods)] = {0};
    for (size_t i = 0; i < COUNT_OF(layers) * COUNT_OF(types); i++) {
        uint64_t type = types[i % 3] | (i % 3 && i % 2 ? CONVRIG_F32_OUTPUT : 0);
        specimen made = make_specimen(gradient_of(layers[i / 3].shape, type), FILL_EXACT);
        for (size_t m = 0; m < COUNT_OF(methods); m++) {
            taken[m] += check_variants(m, set, "transform=always", i % 2 ? 1 : 7, &made) > 0;
            check_variants(m, set, "transform=always,caches=tiny", i % 2 ? 3 : 1, &made);
        }
        free_specimen(&made);
    }
    assert_int_equal(taken[0], COUNT_OF(layers) * COUNT_OF(types));
    assert_int_equal(taken[1] >= 10, (isa_dot_products("", set) & CONVRIG_BF16) != 0);
    assert_true(taken[2] >= 12);
}

/* Returns the best guess, which is already released. */
static convrig_plan plan_of(const method *how, const char *shape, int threads)
{
    const conv_problem problem = gradient_of(shape, CONVRIG_BF16);
    convrig_plan plan = {0};
    const convrig_call call = {AS_ABI(&problem), "", .threads = threads};
    if (how->prepare(&call, ISA_AVX512_SHAPES, 0, &plan) == CONVRIG_OK)
        how->release(plan.state);
    return plan;
}

/* A layer that lost its path would only be slower, and the test above would miss that path. */
static void layers_take_their_paths(void **state)
{
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        const convrig_plan plan = plan_of(&gradient_method, layers[i].shape, 2);
        if (strncmp(plan.note, layers[i].path, strlen(layers[i].path)) != 0)
            fail_msg("%s is not %s, but %s", layers[i].shape, layers[i].path, plan.note);
    }
    const method *winograd = &winograd_gradient_method;
    expect_text(plan_of(winograd, "input: [8, 64, 56, 56], filter: [64, 64, 3, 3]", 2).note,
                "Winograd");
    expect_text(plan_of(winograd, "input: [8, 3, 56, 56], filter: [64, 3, 3, 3]", 2).note,
                "does not suit");
}

static const char *const large_layers[] = {
    "input: [256, 64, 512, 512], filter: [64, 64, 3, 3], pad: 1",
    "input: [256, 3, 1024, 1024], filter: [64, 3, 7, 7], stride: 2",
    "input: [256, 32, 512, 512], filter: [32, 1, 3, 3], groups: 32",
    "input: [64, 128, 512, 512], filter: [128, 4, 3, 3], groups: 32, dilation: 100",
    "input: [8, 4096, 7, 7], filter: [4096, 4096, 3, 3], pad: 1",
    "input: [4, 256, 40, 40, 40], filter: [256, 256, 11, 11, 11]",
};

static void many_threads_all_have_work_in_little_memory(void **state)
{
    for (size_t i = 0; i < COUNT_OF(large_layers) * COUNT_OF(methods); i++)
        for (int threads = 1; threads <= 256; threads = threads * 3 + 1) {
            const convrig_plan plan = plan_of(methods[i % 3], large_layers[i / 3], threads);
            if (strstr(plan.note, "does not suit"))
                continue;
            char *rest;
            long parts = strtol(plan.note + strcspn(plan.note, ";") + 1, &rest, 10);
            long spans = strtol(rest + strlen(" parts by"), NULL, 10);
            assert_in_range(parts * spans, threads, INT32_MAX);
            assert_in_range(plan.workspace_bytes / (size_t)threads, 1, 32 << 20);
        }
}

/* With no active levels, one thread runs the items of all. */
static void the_bits_do_not_depend_on_the_threads(void **state)
{
    specimen made = make_specimen(gradient_of("input: [2, 16, 40, 40], filter: [16, 16, 3, 3]",
                                              CONVRIG_BF16 | CONVRIG_F32_OUTPUT),
                                  FILL_REAL);
    const convrig_call call = {AS_ABI(&made.problem), "transform=always", .threads = 5};
    size_t bytes = tensor_bytes(&made.dw);
    void *alone = alloc_zeroed(bytes, 1);
    for (size_t m = 0; m < COUNT_OF(methods); m++) {
        convrig_plan plan = {0};
        assert_int_equal(methods[m]->prepare(&call, ISA_AVX512_SHAPES, 0, &plan), CONVRIG_OK);
        expect_no_text(plan.note, " 1 spans");
        omp_set_max_active_levels(0);
        run_plan(methods[m], call, &plan, &made);
        memcpy(alone, made.dw.data, bytes);
        omp_set_max_active_levels(1);
        for (int call_number = 0; call_number < 5; call_number++) {
            run_plan(methods[m], call, &plan, &made);
            assert_memory_equal(alone, made.dw.data, bytes);
        }
        methods[m]->release(plan.state);
    }
    free(alone);
    free_specimen(&made);
}

/* The program adds its guards, its real values and its bounds. */
static void the_verifier_agrees(void **state)
{
    expect_text(expect_exit(0, "convrig fuzz --cases 25 --seed 4 --direction backward_weights "
                               "--backend cpu --backend cpu:caches=tiny,math=strict"),
                "50 passed, 0 failed\n");
    expect_exit(0, "convrig verify --backend cpu:tune=off --backend cpu:math=strict --csv r.csv "
                   "--direction backward_weights --dtype f32 "
                   "--case '{input: [2, 64, 12, 12], filter: [56, 64, 3, 3], pad: 1}'");
    assert_string_equal(csv_cell("r.csv", 0, "math"), "transform");
    assert_string_equal(csv_cell("r.csv", 1, "math"), "");
}

#define test_of(option)                                                                            \
    {                                                                                              \
        .name = (option), .test_func = every_variant_is_right, .initial_state = (option)           \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_of("isa=portable"),
        test_of("isa=avx2"),
        test_of("isa=avx512"),
        test_of("isa=avx512-shapes"),
#ifdef __aarch64__
        test_of("isa=neon"),
#endif
        cmocka_unit_test(layers_take_their_paths),
        cmocka_unit_test(many_threads_all_have_work_in_little_memory),
        cmocka_unit_test(the_bits_do_not_depend_on_the_threads),
        shell_test(the_verifier_agrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
