/* The fast reference, its tiles and the magnitude S, against the naive loops on seeded random
 * shapes.
 */
#include "unit.h"

#include "check/expected/expected.h"
#include "session/fuzz/generate.h"
#include "tensor/fill.h"
#include "tile.h"

typedef struct {
    conv_problem problem;
    tensor inputs[TENSOR_COUNT];
    double *plain[TENSOR_COUNT];
    int64_t counts[TENSOR_COUNT];
    reference_inputs in;
    double *naive; /* in the output's place among them */
    int64_t outputs;
} example;

static void make_example(example *self, conv_problem problem, fill_kind kind, convrig_layout layout)
{
    *self = (example){.problem = problem};
    for (tensor_id id = 0; id <= TENSOR_Y; id++) {
        self->inputs[id] = new_tensor(&problem, id, layout);
        fill_tensor(&(fill){.kind = kind}, &problem, id, 7, &self->inputs[id], 1);
        self->plain[id] = plain_copy(&self->inputs[id], &self->counts[id]);
    }
    self->in =
        (reference_inputs){self->plain[TENSOR_X], self->plain[TENSOR_W],
                           problem.bias ? self->plain[TENSOR_BIAS] : NULL, self->plain[TENSOR_Y]};
    self->naive = self->plain[problem_output(&problem)];
    self->outputs = self->counts[problem_output(&problem)];
    reference_naive(AS_ABI(&problem), &self->in, self->naive, 1);
}

static void free_example(example *self)
{
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        free(self->inputs[id].data);
        free(self->plain[id]);
    }
}

static void every_instruction_set_agrees_exactly_on_integers(void **state)
{
    tile_function *variants[3];
    int variant_count = tile_variants(variants);
    for (int64_t index = 0; index < 800; index++) {
        example it;
        make_example(&it, fuzz_problem(11, index, ALL_BITS | SHAPE_BITS), FILL_RANGE, CONVRIG_NCHW);
        double *out = alloc_zeroed((size_t)it.outputs, sizeof *out);
        for (int variant = 0; variant < variant_count; variant++) {
            memset(out, 0xff, (size_t)it.outputs * sizeof *out);
            assert_true(reference_fast_with(variants[variant], AS_ABI(&it.problem), &it.in, out,
                                            index % 8 ? 1 : 2 + (int)index % 3));
            for (int64_t i = 0; i < it.outputs; i++)
                assert_true(out[i] == it.naive[i]);
        }
        free(out);
        free_example(&it);
    }
}

/* <conv(x, w), dy> = <x, dx> = <w, dw>, since each sums every x w dy once. Integers make it exact.
 */
static void the_directions_are_adjoint(void **state)
{
    int nonzero = 0;
    for (int64_t index = 0; index < 300; index++) {
        example it;
        make_example(
            &it,
            fuzz_problem(13, index, CONVRIG_F32 | CONVRIG_FORWARD | CONVRIG_GROUPS | SHAPE_BITS),
            FILL_EXACT, CONVRIG_NCHW);
        box whole = tensor_whole(&it.inputs[TENSOR_Y]);
        tensor_read_box(&it.inputs[TENSOR_Y], &whole, it.plain[TENSOR_Y], 1);
        double products[3] = {0};
        for (int i = 0; i < 3; i++) {
            it.problem.direction = direction_names[i].value;
            tensor_id id = problem_output(&it.problem);
            double *out = alloc_zeroed((size_t)it.counts[id], sizeof *out);
            assert_true(reference_fast(AS_ABI(&it.problem), &it.in, out, 1));
            for (int64_t j = 0; j < it.counts[id]; j++)
                products[i] += out[j] * it.plain[id][j];
            free(out);
        }
        assert_true(products[0] == products[1] && products[0] == products[2]);
        nonzero += products[0] != 0;
        free_example(&it);
    }
    assert_true(nonzero > 250);
}

/* Every product is 4 or -4, and each filter's share one sign, so each sum is the most there can be.
 */
static void packed_filters_stay_apart_at_their_largest(void **state)
{
    for (int terms = 1; terms < 1 << 16; terms = 2 * terms + 1) {
        example it;
        make_example(
            &it,
            problem_from(text_short("{input: [1, %d, 1, 1], filter: [17, %d, 1, 1], bias: true}",
                                    terms, terms)
                             .text),
            FILL_EXACT, CONVRIG_NCHW);
        for (int i = 0; i < terms; i++)
            it.plain[TENSOR_X][i] = 2;
        for (int k = 0; k < 17; k++) {
            it.plain[TENSOR_BIAS][k] = it.plain[TENSOR_BIAS][k] < 0 ? -2 : 2;
            for (int i = 0; i < terms; i++)
                it.plain[TENSOR_W][k * terms + i] = it.plain[TENSOR_BIAS][k];
        }
        double bias[17], sums[17], *w = alloc_zeroed(17 * (size_t)terms, sizeof *w);
        assert_true(reference_packed(&it.problem, (const double *const *)it.plain,
                                     (double *[TENSOR_COUNT]){NULL, w, bias, sums}, it.naive, 1));
        for (int k = 0; k < 17; k++)
            assert_true(it.naive[k] == it.plain[TENSOR_BIAS][k] * (2 * terms + 1));
        free(w);
        free_example(&it);
    }
}

typedef struct {
    const example *it;
    const expected_output *expected;
} tile_check;

/* Spoils each naive value as it is matched, so that a second visit fails. */
static void match_run(void *context, const pixel_run *run)
{
    const tile_check *check = context;
    const conv_problem *problem = &check->it->problem;
    const expected_sums *sums = &check->expected->sums;
    tensor dense = tensor_describe(problem, problem_output(problem), CONVRIG_NCHW);
    double *naive = check->it->naive + tensor_offset(&dense, run->outer, run->channel, run->pixel);
    expected_element first = expected_at(check->expected, run);
    double bias = fabs(first.bias), peak = first.peak;
    for (int64_t i = 0; i < run->length; i++) {
        double magnitude = sums->magnitude[run->in_box + i];
        assert_true(sums->y[run->in_box + i] == naive[i]);
        assert_true(fabs(naive[i]) <= magnitude * (1 + 1e-9) &&
                    magnitude <= (peak + bias) * (1 + 1e-9));
        naive[i] = NAN;
    }
}

static void tiles_cover_the_output_once_within_their_budget(void **state)
{
    int64_t cuts[3][CUT_COUNT] = {0};
    for (int64_t index = 0; index < 750; index++) {
        example it;
        uint64_t allowed =
            (FORWARD_BITS & ~ALL_DIRECTIONS) | SHAPE_BITS | direction_names[index % 3].value;
        make_example(&it, fuzz_problem(12, index, allowed), FILL_EXACT,
                     (convrig_layout)(index / 3 % 3));
        double whole = tile_grid_for(&it.problem, INFINITY).bytes;
        expected_output expected = {.threads = 1, .budget = whole / (double)(2 << index % 5)};
        expected_begin(&expected, fast_reference, &it.problem, it.inputs, SMALL_INTEGERS);
        for (int64_t piece = 0; piece < expected.grid.total; piece++) {
            assert_true(expected_load(&expected, piece, &(error){0}) &&
                        expected_add_magnitude(&expected, &(error){0}));
            assert_true((double)(expected.used * sizeof(double)) <= expected.grid.bytes + 1);
            tensor_visit(&it.inputs[problem_output(&it.problem)], &expected.part, 1, match_run,
                         &(tile_check){&it, &expected});
        }
        for (int64_t i = 0; i < it.outputs; i++)
            assert_true(isnan(it.naive[i]));
        for (int cut = 0; cut < CUT_COUNT; cut++) {
            assert_true(expected.grid.bytes <= expected.budget || expected.grid.steps[cut] == 1);
            cuts[index % 3][cut] += expected.grid.counts[cut] > 1;
        }
        expected_free(&expected);
        free_example(&it);
    }
    for (int i = 0; i < 3 * CUT_COUNT; i++)
        assert_true(cuts[i / CUT_COUNT][i % CUT_COUNT] > 5);
}

static void check_magnitude(const char *shape, const char *direction)
{
    example it;
    make_example(
        &it,
        problem_from(
            text_short("{%s,groups: 3,pad: 1,bias: on,direction: %s}", shape, direction).text),
        FILL_REAL, CONVRIG_NC1HWC0);
    expected_output expected = {.threads = 1, .budget = TILE_BUDGET};
    expected_begin(&expected, fast_reference, &it.problem, it.inputs, ANY_VALUES);
    assert_true(expected_load(&expected, 0, &(error){0}));
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        for (int64_t i = 0; i < it.counts[id]; i++)
            it.plain[id][i] = fabs(it.plain[id][i]);
    reference_naive(AS_ABI(&it.problem), &it.in, it.naive, 1);
    for (int64_t i = 0; i < it.outputs; i++)
        assert_true(expected.sums.magnitude[i] >= it.naive[i] &&
                    expected.sums.magnitude[i] <= 1.3 * it.naive[i]);
    expected_free(&expected);
    free_example(&it);
}

static void the_magnitude_is_just_above_the_sum_of_magnitudes(void **state)
{
    for (const named_value *direction = direction_names; direction->name; direction++) {
        check_magnitude("input: [8, 96, 9, 9], filter: [24, 32, 3, 3]", direction->name);
        check_magnitude("transposed: on, input: [8,96,3,4,5], filter: [96,8,3,3,3]",
                        direction->name);
    }
}

static bool spoil_last_output(void *context, const conv_problem *problem,
                              const reference_inputs *in, double *y, int threads, error *err)
{
    reference_naive(AS_ABI(problem), in, y, threads);
    y[problem->n * problem->k * problem->height.output * problem->width.output - 1] += 1e-6;
    return true;
}

static void a_wrong_reference_is_noticed(void **state)
{
    example it;
    make_example(&it, problem_from("{input: [2, 8, 30, 30], filter: [8, 8, 3, 3]}"), FILL_REAL,
                 CONVRIG_NCHW);
    expected_output expected = {.threads = 1, .budget = TILE_BUDGET};
    expected_begin(&expected, (reference_method){spoil_last_output, NULL}, &it.problem, it.inputs,
                   ANY_VALUES);
    error err;
    assert_false(expected_load(&expected, 0, &err));
    expect_text(err.message, "where the naive loops give");
    expected_free(&expected);
    free_example(&it);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_agrees_exactly_on_integers),
        cmocka_unit_test(the_directions_are_adjoint),
        cmocka_unit_test(packed_filters_stay_apart_at_their_largest),
        cmocka_unit_test(tiles_cover_the_output_once_within_their_budget),
        cmocka_unit_test(the_magnitude_is_just_above_the_sum_of_magnitudes),
        cmocka_unit_test(a_wrong_reference_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
