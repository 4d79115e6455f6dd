/* Checksums on seeded random shapes, against outputs from the naive loops. The shapes are small, so
 * these tests call checksums_pass, which does not ask whether checksums pay. */
#include "unit.h"

#include "check/checksum/checksum.h"
#include "check/checksum/projection.h"
#include "check/checksum/recompute.h"
#include "check/verify.h"
#include "session/fuzz/generate.h"

enum { LINEAR_BITS = ~CONVRIG_RELU };

typedef struct {
    conv_problem problem;
    fill_kind kind;
    uint32_t math;
    tensor tensors[TENSOR_COUNT], *output;
    double *y;
    int64_t outputs;
    verifier checker;
    random_stream stream;
} example;

static int64_t offset_of(const example *self, int64_t index)
{
    const int64_t *dims = self->output->dims, pixels = tensor_plane_pixels(self->output);
    return tensor_offset(self->output, index / pixels / dims[1], index / pixels % dims[1],
                         index % pixels);
}

static void put(example *self, int64_t index, double value)
{
    convrig_store(self->output->type, self->output->data, offset_of(self, index), (float)value);
}

static void make_example(example *self, conv_problem problem, fill_kind kind, int64_t index)
{
    *self = (example){
        .problem = problem,
        .kind = kind,
        .checker = verifier_create(&(verify_settings){.threads = 1, .reference = fast_reference}),
        .stream = {.key = (uint64_t)index}};
    double *plain[TENSOR_COUNT];
    int64_t counts[TENSOR_COUNT];
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        self->tensors[id] = new_tensor(&problem, id, (convrig_layout)(index % LAYOUT_COUNT));
        fill_tensor(&(fill){.kind = kind}, &problem, id, 7, &self->tensors[id], 1);
        plain[id] = plain_copy(&self->tensors[id], &counts[id]);
    }
    tensor_id output = problem_output(&problem);
    self->output = &self->tensors[output];
    self->outputs = counts[output];
    self->y = alloc_zeroed((size_t)self->outputs, sizeof *self->y);
    reference_inputs in = as_reference_inputs((const double *const *)plain);
    in.bias = problem.bias ? in.bias : NULL;
    reference_naive(AS_ABI(&problem), &in, self->y, 1);
    for (int64_t i = 0; i < self->outputs; i++)
        put(self, i, self->y[i]);
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        free(plain[id]);
}

static void free_example(example *self)
{
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        free(self->tensors[id].data);
    free(self->y);
    verifier_free(&self->checker);
}

static judgement start_judging(example *self)
{
    verifier_expect(&self->checker, &self->problem, self->tensors, self->kind);
    return (judgement){*self->output, bound_for_fill(&self->problem, self->kind, self->math)};
}

static bool passes(example *self)
{
    judgement judged = start_judging(self);
    bool passed = checksums_pass(&self->checker.expected, self->stream.key, &judged, 1);
    assert_true(judged.by_checksums == passed && !judged.wrong);
    return passed;
}

static int64_t any_output(example *self)
{
    return random_between(&self->stream, 0, self->outputs - 1);
}

static void expect_refusal(example *self, int64_t index, double value)
{
    put(self, index, value);
    if (passes(self))
        fail_msg("%s passed with %g for %g", problem_to_yaml(&self->problem), value,
                 self->y[index]);
    put(self, index, self->y[index]);
}

/* One unit, or the least that the type can show. */
static double next_integer(const example *self, int64_t index)
{
    double y = self->y[index];
    return y + fmax(1, 4 * limits_of(self->output->type).roundoff * fabs(y));
}

static void any_one_wrong_output_shows_on_integers(void **state)
{
    int decided = 0, tiled = 0, split = 0;
    for (int64_t index = 0; index < 450; index++) {
        example it;
        conv_problem problem = fuzz_problem(17, index, (ALL_BITS | SHAPE_BITS) & LINEAR_BITS);
        bool range = index % 4 == 0 && problem.output_dtype == CONVRIG_F32 &&
                     fill_applies(FILL_RANGE, &problem);
        make_example(&it, problem, range ? FILL_RANGE : FILL_EXACT, index);
        projection by;
        projection_draw(&by, &problem, 0);
        /* Checksums take an eighth of the budget, so this cuts every other problem up. */
        if (index % 2)
            it.checker.expected.budget = 2 * tile_grid_for(&by.projected, TILE_BUDGET).bytes;
        tile_grid grid = tile_grid_for(&by.projected, it.checker.expected.budget / 8);
        bool passed = passes(&it);
        assert_true(passed || problem.output_dtype == CONVRIG_BF16);
        decided += passed;
        tiled += passed && grid.total > 1;
        split += passed && grid.splits > 1;
        for (int i = 0; i < 3; i++) {
            int64_t at = i == 0 ? 0 : i == 1 ? it.outputs - 1 : any_output(&it);
            expect_refusal(&it, at, next_integer(&it, at));
        }
        expect_refusal(&it, any_output(&it), index % 2 ? NAN : INFINITY);
        free_example(&it);
    }
    assert_true(decided > 400 && tiled > 100 && split > 20);
}

static void a_large_error_or_a_nan_shows_on_real_values(void **state)
{
    int decided = 0;
    for (int64_t index = 0; index < 200; index++) {
        example it;
        make_example(&it, fuzz_problem(19, index, (ALL_BITS | SHAPE_BITS) & LINEAR_BITS), FILL_REAL,
                     index);
        decided += passes(&it);
        int64_t at = any_output(&it);
        expect_refusal(&it, at, NAN);
        if (it.output->type == CONVRIG_F32)
            expect_refusal(&it, at, it.y[at] + 1);
        free_example(&it);
    }
    assert_true(decided > 190);
}

static void one_output_is_recomputed_as_the_naive_loops_do(void **state)
{
    for (int64_t index = 0; index < 300; index++) {
        example it;
        make_example(&it,
                     fuzz_problem(23, index, (ALL_BITS | SHAPE_BITS) & LINEAR_BITS & ~CONVRIG_BIAS),
                     FILL_EXACT, index);
        const int64_t *dims = it.output->dims, pixels = tensor_plane_pixels(it.output);
        for (int i = 0; i < 20; i++) {
            int64_t at = any_output(&it);
            assert_true(it.y[at] == recompute_sum(&it.problem, it.tensors, at / pixels / dims[1],
                                                  at / pixels % dims[1], at % pixels));
        }
        free_example(&it);
    }
}

static const char LAYER[] = "input: [3, 128, 9, 9], filter: [40, 128, 3, 3], pad: 1, bias: true";

static void make_layer(example *self, const char *more, fill_kind kind)
{
    make_example(self, problem_from(text_short("{%s, %s}", LAYER, more).text), kind,
                 CONVRIG_NC1HWC0);
}

static void rounded_outputs_are_recomputed(void **state)
{
    example it;
    make_layer(&it, "dtype: bf16", FILL_EXACT);
    assert_true(passes(&it));
    int ties = 0;
    for (int64_t i = 0; i < it.outputs; i++) {
        double moved = round_to(CONVRIG_BF16, (float)it.y[i]) - it.y[i];
        ties += fabs(moved) == 1;
        if (fabs(moved) == 1)
            expect_refusal(&it, i, it.y[i] - moved);
    }
    assert_true(ties > 0);
    free_example(&it);
}

static void exchanged_outputs_and_dirty_pad_lanes_show(void **state)
{
    example it;
    make_layer(&it, "dtype: f32", FILL_EXACT);
    for (int64_t other = 81; other < it.outputs; other += 81) {
        put(&it, 0, it.y[other]);
        if (it.y[other] != it.y[0])
            expect_refusal(&it, other, it.y[0]);
    }
    put(&it, 0, it.y[0]);
    assert_true(passes(&it));
    convrig_store(CONVRIG_F32, it.output->data, tensor_offset(it.output, 2, 47, 80), 1);
    assert_false(passes(&it));
    free_example(&it);
}

/* Its errors add up to more than a product in one checksum, but each is far from the next integer.
 */
static void a_transform_s_errors_hide_no_missing_product(void **state)
{
    example it;
    make_layer(&it, "dtype: f32", FILL_EXACT);
    it.math = CONVRIG_MATH_TRANSFORM;
    for (int64_t i = 0; i < it.outputs; i++)
        put(&it, i, it.y[i] += (double)random_between(&it.stream, -30, 30) / 1000);
    assert_true(passes(&it));
    for (int i = 0; i < 20; i++) {
        int64_t at = any_output(&it);
        expect_refusal(&it, at, it.y[at] + (i % 2 ? 1 : 0.2));
    }
    it.math = 0;
    assert_false(passes(&it));
    free_example(&it);
}

/* The sample is a small part of this output, so most rows are left to the checksums. */
static void coarse_arithmetic_in_any_one_row_shows(void **state)
{
    example it;
    make_example(&it, problem_from("{input: [4, 16, 64, 64], filter: [32, 16, 1, 1]}"), FILL_REAL,
                 CONVRIG_NCHW);
    assert_true(passes(&it));
    for (int round = 0; round < 20; round++) {
        int64_t first = any_output(&it) / 64 * 64;
        for (int64_t i = first; i < first + 64; i++)
            put(&it, i, round_to(CONVRIG_F16, (float)it.y[i]));
        assert_false(passes(&it));
        for (int64_t i = first; i < first + 64; i++)
            put(&it, i, it.y[i]);
    }
    free_example(&it);
}

static void what_they_cannot_decide_is_left_to_the_reference(void **state)
{
    const struct {
        const char *more;
        fill_kind kind;
    } undecided[] = {{"activation: relu", FILL_EXACT},
                     {"activation: relu", FILL_REAL},
                     {"dtype: f16", FILL_RANGE}};
    for (size_t i = 0; i < COUNT_OF(undecided); i++) {
        example it;
        make_layer(&it, undecided[i].more, undecided[i].kind);
        assert_false(passes(&it));
        free_example(&it);
    }
}

static void one_wrong_output_among_several_passes_none(void **state)
{
    example right, wrong;
    make_layer(&right, "dtype: f32", FILL_REAL);
    make_example(&wrong, right.problem, FILL_REAL, CONVRIG_NHWC);
    judgement both[] = {start_judging(&right), start_judging(&wrong)}, again[2];
    expected_output *expected = &right.checker.expected;
    assert_true(checksums_pass(expected, 1, memcpy(again, both, sizeof both), 2));
    put(&wrong, 5000, 0);
    assert_false(checksums_pass(expected, 1, both, 2));
    assert_true(judge_outputs(expected, both, 2, &(error){0}));
    assert_true(!both[0].wrong && both[1].wrong->count == 1);
    mismatch_free(both[1].wrong);
    free_example(&right);
    free_example(&wrong);
}

static void the_weights_follow_from_the_key(void **state)
{
    conv_problem problem = problem_from("{input: [1, 1, 1, 1], filter: [512, 1, 1, 1]}");
    projection one, other;
    projection_draw(&one, &problem, 1);
    projection_draw(&other, &problem, 2);
    const double *weights = one.weights[DIM_FILTERS];
    assert_memory_not_equal(weights, other.weights[DIM_FILTERS], sizeof one.weights[0]);
    for (int i = 0; i < MOST_PROJECTED; i++) {
        assert_in_range(fabs(weights[i]), LEAST_WEIGHT, 2 * LEAST_WEIGHT - 1);
        for (int j = 0; j < i; j++)
            assert_true(weights[i] != weights[j]);
    }
}

static bool pays_for(const char *yaml, const box *part, bool loaded)
{
    conv_problem problem = problem_from(yaml);
    expected_output expected = {.threads = 1, .budget = TILE_BUDGET};
    expected_begin(&expected, fast_reference, &problem, (tensor[TENSOR_COUNT]){0}, ANY_VALUES);
    expected_restrict(&expected, part);
    expected.index = loaded ? 0 : -1;
    return checksums_pay(&expected);
}

static void they_are_used_only_where_they_save_work(void **state)
{
    const char *large = "{input: [1, 64, 56, 56], filter: [64, 64, 3, 3]}";
    assert_true(pays_for(large, NULL, false));
    assert_false(pays_for(large, NULL, true));
    assert_false(pays_for(large, &(box){.size = {1, 64, 1, 8, 8}}, false));
    assert_false(pays_for("{input: [1, 64, 8, 8], filter: [64, 64, 3, 3]}", NULL, false));
    assert_false(
        pays_for("{input: [1, 512, 224, 224], filter: [512, 1, 3, 3], groups: 512}", NULL, false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_one_wrong_output_shows_on_integers),
        cmocka_unit_test(a_large_error_or_a_nan_shows_on_real_values),
        cmocka_unit_test(one_output_is_recomputed_as_the_naive_loops_do),
        cmocka_unit_test(rounded_outputs_are_recomputed),
        cmocka_unit_test(exchanged_outputs_and_dirty_pad_lanes_show),
        cmocka_unit_test(a_transform_s_errors_hide_no_missing_product),
        cmocka_unit_test(coarse_arithmetic_in_any_one_row_shows),
        cmocka_unit_test(what_they_cannot_decide_is_left_to_the_reference),
        cmocka_unit_test(one_wrong_output_among_several_passes_none),
        cmocka_unit_test(the_weights_follow_from_the_key),
        cmocka_unit_test(they_are_used_only_where_they_save_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
