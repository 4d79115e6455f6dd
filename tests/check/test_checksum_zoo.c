/* Checksums on the zoo's kernels, called in this process. The zoo's cases are too small for the
 * program to choose checksums, so these tests call checksums_pass themselves. */
#include "unit.h"

#include "check/checksum/checksum.h"
#include "check/verify.h"
#include "tensor/poison.h"
#include "zoo/zoo.h"

/* The default, for which each kernel's cases were chosen. */
enum { SEED = 2019 };

static verifier checker;
static case_list edge;

typedef struct {
    const conv_problem *problem;
    fill data;
    int threads;
    tensor tensors[TENSOR_COUNT];
} example;

typedef enum { WRONG, RIGHT_IN_FULL, RIGHT_BY_CHECKSUMS } finding;

static convrig_backend backend_named(const char *name)
{
    size_t index = 0;
    while (strcmp(convrig_backend_at(index)->name, name) != 0)
        index++;
    return *convrig_backend_at(index);
}

/* As the plug-in interface promises. */
static void *aligned_zeros(size_t bytes)
{
    size_t whole = round_up(bytes + 1, 64);
    return memset(alloc_checked(aligned_alloc(64, whole)), 0, whole);
}

static example make_example(const conv_problem *problem, const trial *of)
{
    example made = {problem, of->data, of->threads ? of->threads : 1};
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        made.tensors[id] = tensor_describe(problem, id, CONVRIG_NC1HWC0);
        made.tensors[id].data = aligned_zeros(tensor_bytes(&made.tensors[id]));
        if (problem_reads(problem, id))
            fill_tensor(&of->data, problem, id, SEED, &made.tensors[id], 1);
    }
    return made;
}

static void free_example(example *self)
{
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        free(self->tensors[id].data);
}

static bool takes(const specimen *self, const conv_problem *problem)
{
    return !(problem_needs(problem) & ~backend_named(self->name).takes) &&
           (!self->takes || self->takes(AS_ABI(problem)));
}

static void call_kernel(const char *name, const example *it)
{
    const tensor *all = it->tensors, *output = &all[problem_output(it->problem)];
    convrig_backend kernel = backend_named(name);
    convrig_call call = {.problem = AS_ABI(it->problem),
                         .user = kernel.user,
                         .threads = it->threads,
                         .x = all[TENSOR_X].data,
                         .w = all[TENSOR_W].data,
                         .bias = it->problem->bias ? all[TENSOR_BIAS].data : NULL,
                         .y = all[TENSOR_Y].data};
    convrig_plan plan = {0};
    assert_int_equal(kernel.prepare(&call, &plan), CONVRIG_OK);
    call.workspace = aligned_zeros(plan.workspace_bytes);
    poison_fill(output->data, tensor_bytes(output), poison_pattern(POISON_OUTPUT, output->type), 0);
    if (kernel.pack_weights)
        kernel.pack_weights(&call, &plan);
    kernel.run(&call, &plan);
    kernel.release(&plan);
    free(call.workspace);
}

/* Fails the test if checksums pass an output that the full reference does not. */
static finding judge_both_ways(const char *name, uint32_t math, const example *it)
{
    call_kernel(name, it);
    verifier_expect(&checker, it->problem, it->tensors, it->data.kind);
    judgement in_full = {it->tensors[problem_output(it->problem)],
                         bound_for_fill(it->problem, it->data.kind, math)},
              summed = in_full;
    bool passed = checksums_pass(&checker.expected, 5, &summed, 1);
    assert_true(judge_outputs(&checker.expected, &in_full, 1, &(error){0}));
    bool wrong = in_full.wrong != NULL;
    mismatch_free(in_full.wrong);
    if (wrong && passed)
        fail_msg("checksums passed %s in the %s fill of %s", name, fill_name(&it->data).text,
                 problem_to_yaml(it->problem));
    return wrong ? WRONG : passed ? RIGHT_BY_CHECKSUMS : RIGHT_IN_FULL;
}

/* A refusal counts as the checksums' own only where they pass a right kernel on the same inputs.
 * Sums of very different sizes do not fit a double, so those are left to the full reference. */
static bool caught_in_case(const specimen *faulty, const conv_problem *problem)
{
    const char *right = problem->direction == CONVRIG_FORWARD ? "right-plain" : "right-gradient";
    trial_list trials = trials_for(problem, (trial_settings){.seed = SEED, .threads = 1});
    bool caught = false;
    for (const trial *each = trials.items; !caught && each < trials.items + trials.count; each++) {
        if (!bound_applies(problem, each->data.kind, faulty->math))
            continue;
        example it = make_example(problem, each);
        caught = judge_both_ways(faulty->name, faulty->math, &it) == WRONG &&
                 judge_both_ways(right, faulty->math, &it) ==
                     (each->data.kind == FILL_UNEVEN ? RIGHT_IN_FULL : RIGHT_BY_CHECKSUMS);
        free_example(&it);
    }
    return caught;
}

static void expect_caught(const specimen *faulty)
{
    string_list globs = {(char *[]){(char *)faulty->cases}, 1};
    for (const conv_case *each = edge.items; each < edge.items + edge.count; each++)
        if (case_matches_any(each, &globs) && takes(faulty, &each->problem) &&
            caught_in_case(faulty, &each->problem))
            return;
    fail_msg("checksums did not catch %s", faulty->name);
}

static void they_catch_the_logic_faults(void **state)
{
    for (const specimen *each = logic_specimens; each->name; each++)
        expect_caught(each);
}

/* A ReLU is always left to the full reference, and a write to an input to the guards. */
static void they_catch_the_gradients_faults(void **state)
{
    for (const specimen *each = training_specimens; each->name; each++)
        if (!(each->extras & CONVRIG_RELU) && !strstr(each->explanation, "wrote to the input"))
            expect_caught(each);
}

/* Each call here has a plan of its own, so a stale cache cannot show. */
static void they_catch_shortcuts_on_special_data(void **state)
{
    for (const specimen *each = shortcut_specimens; each->name; each++)
        if (each->explanation && !strstr(each->explanation, "changed"))
            expect_caught(each);
}

static void they_catch_undeclared_math(void **state)
{
    for (const specimen *each = precision_specimens; each->name; each++)
        if (strstr(each->explanation, "would pass as"))
            expect_caught(each);
}

static const char *const layers[] = {
    "input: [3, 20, 9, 10], filter: [24, 20, 3, 3], pad: 1, bias: true",
    "input: [3, 20, 9, 10], filter: [24, 10, 3, 3], groups: 2, direction: backward_data",
    "input: [3, 20, 9, 10], filter: [24, 20, 3, 3], stride: 2, direction: backward_weights",
};

/* Counts the exact and the real fills, and those that checksums decide. */
static void try_right_kernel(const specimen *right, const conv_problem *problem, int counts[2])
{
    for (int real = 0; real < 2; real++) {
        example it = make_example(problem, &(trial){.data.kind = real ? FILL_REAL : FILL_EXACT});
        finding found = judge_both_ways(right->name, right->math, &it);
        assert_int_not_equal(found, WRONG);
        counts[0]++;
        counts[1] += found == RIGHT_BY_CHECKSUMS;
        free_example(&it);
    }
}

static void they_pass_the_right_kernels(void **state)
{
    for (const specimen *each = right_specimens; each->name; each++) {
        int counts[2] = {0};
        for (const named_value *type = dtype_names; type->value & ~CONVRIG_8_BIT; type++) {
            for (size_t i = 0; i < COUNT_OF(layers); i++) {
                conv_problem problem =
                    problem_from(text_short("{%s, dtype: %s}", layers[i], type->name).text);
                if (takes(each, &problem))
                    try_right_kernel(each, &problem, counts);
            }
        }
        /* On integers, the errors of narrow sums may be whole products. */
        int wanted = each->math & CONVRIG_MATH_NARROW_SUM ? counts[0] / 2 : counts[0];
        if (counts[1] < wanted)
            fail_msg("checksums decided %d of %d fills of %s", counts[1], counts[0], each->name);
    }
}

static int load_edge(void **state)
{
    checker = verifier_create(&(verify_settings){.threads = 1, .reference = fast_reference});
    return !config_load(SOURCE_DIR "/configs/edge.yaml", &(config_overrides){0}, &edge, NULL,
                        &(error){0});
}

static int free_edge(void **state)
{
    verifier_free(&checker);
    case_list_free(&edge);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_catch_the_logic_faults),
        cmocka_unit_test(they_catch_the_gradients_faults),
        cmocka_unit_test(they_catch_shortcuts_on_special_data),
        cmocka_unit_test(they_catch_undeclared_math),
        cmocka_unit_test(they_pass_the_right_kernels),
    };
    return cmocka_run_group_tests(tests, load_edge, free_edge);
}
