/* Weight gradients that sum millions of products. */
#include "unit.h"

#include "check/judge.h"

/* 4.6 million products in each of 32 sums, which the reference takes in several splits. */
static const char LAYER[] =
    "input: [71, 2, 256, 256], filter: [4, 2, 2, 2], direction: backward_weights";

static float at(const tensor *t, int64_t outer, int64_t channel, int64_t row, int64_t column)
{
    return convrig_load(t->type, t->data,
                        tensor_offset(t, outer, channel, row * t->dims[AXIS_COLUMN] + column));
}

/* One row of one image, of the sum at `index`. */
static float row_sum(const tensor *tensors, int64_t index, int64_t n, int64_t p, float sum)
{
    for (int64_t q = 0; q < tensors[TENSOR_Y].dims[AXIS_COLUMN]; q++)
        sum += at(&tensors[TENSOR_X], n, index / 4 % 2, p + index / 2 % 2, q + index % 2) *
               at(&tensors[TENSOR_Y], n, index / 8, p, q);
    return sum;
}

static int64_t count_wrong(expected_output *expected, const tensor *dw)
{
    judgement judged = {.output = *dw, .bound = bound_for_fill(expected->problem, FILL_EXACT, 0)};
    assert_true(judge_outputs(expected, &judged, 1, &(error){0}));
    int64_t wrong = judged.wrong ? judged.wrong->count : 0;
    mismatch_free(judged.wrong);
    return wrong;
}

static void check_dropped_row(const char *dtype, int64_t least_wrong)
{
    conv_problem problem = problem_from(text_short("{%s, dtype: %s}", LAYER, dtype).text);
    tensor tensors[TENSOR_COUNT];
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        tensors[id] = new_tensor(&problem, id, CONVRIG_NCHW);
        fill_tensor(&(fill){.kind = FILL_EXACT}, &problem, id, 2019, &tensors[id], 1);
    }
    expected_output expected = {.threads = 1, .budget = TILE_BUDGET};
    expected_begin(&expected, fast_reference, &problem, tensors, SMALL_INTEGERS);
    assert_true(expected.grid.total == 1 && expected.grid.splits > 1);
    assert_true(expected_load(&expected, 0, &(error){0}));

    float serial = 0;
    for (int64_t row = 0; row < problem.n * problem.height.output; row++)
        serial =
            row_sum(tensors, 31, row / problem.height.output, row % problem.height.output, serial);
    assert_true(serial == expected.sums.y[31]);

    const tensor *dw = &tensors[TENSOR_W];
    for (int64_t i = 0; i < 32; i++)
        convrig_store(dw->type, dw->data, i, (float)expected.sums.y[i]);
    assert_int_equal(count_wrong(&expected, dw), 0);
    for (int64_t i = 0; i < 32; i++)
        convrig_store(dw->type, dw->data, i,
                      (float)expected.sums.y[i] - row_sum(tensors, i, 40, 99, 0));
    int64_t wrong = count_wrong(&expected, dw);
    print_message("%s: a dropped row shows in %d of 32 sums\n", dtype, (int)wrong);
    assert_true(wrong >= least_wrong);
    expected_free(&expected);
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        free(tensors[id].data);
}

static void one_dropped_row_of_one_image_is_caught(void **state)
{
    check_dropped_row("f32", 28);
    check_dropped_row("bf16", 8);
}

/* From a corner of the tensor, since its values do not depend on its size. */
static double measure(const conv_problem *problem, tensor_id id, fill_kind kind, double *rms)
{
    float values[4096];
    conv_problem corner = problem_from("{input: [1, 1, 64, 64], filter: [1, 1, 1, 1]}");
    tensor some = tensor_describe(&corner, TENSOR_X, CONVRIG_NCHW);
    some.data = values;
    fill_tensor(&(fill){.kind = kind}, problem, id, 2019, &some, 1);
    double largest = 0, squares = 0;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        assert_true(round_to(CONVRIG_F16, values[i]) != 0);
        largest = fmax(largest, fabsf(values[i]));
        squares += values[i] * values[i];
    }
    *rms = sqrt(squares / 4096);
    return largest;
}

static void sums_stay_exact_in_f32_and_finite_in_f16(void **state)
{
    for (int images = 1; images <= 1 << 18; images *= 2) {
        conv_problem problem =
            problem_from(text_short("{input: [%d, 1, 256, 256], filter: [1, 1, 1, 1], dtype: f16, "
                                    "direction: backward_weights}",
                                    images)
                             .text);
        double terms = (double)problem_reduction(&problem), of_x, of_dy;
        measure(&problem, TENSOR_X, FILL_REAL, &of_x);
        measure(&problem, TENSOR_Y, FILL_REAL, &of_dy);
        assert_true(8 * of_x * of_dy * sqrt(terms) < 65504);
        double product = measure(&problem, TENSOR_X, FILL_EXACT, &of_x) *
                         measure(&problem, TENSOR_Y, FILL_EXACT, &of_dy);
        assert_true(8 * of_x * of_dy * sqrt(terms) < 65504);
        /* Past 2^24 terms, all that can be asked is that the products are of one size. */
        assert_true(terms <= 0x1p24 ? terms * fmax(product, 1) <= 0x1p24 : product == of_x * of_dy);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_dropped_row_of_one_image_is_caught),
        cmocka_unit_test(sums_stay_exact_in_f32_and_finite_in_f16),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
