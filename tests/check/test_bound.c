/* Derives the bounds' constants again, by simulating sums of the real fill's values. */
#include "unit.h"

#include "check/bound.h"
#include "zoo/zoo.h"

typedef float summation(uint64_t type, const float *x, const float *w, int64_t count);

static float sum_serial(uint64_t type, const float *x, const float *w, int64_t count)
{
    float sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += x[i] * w[i];
    return sum;
}

static double ratio_of(const error_bound *bound, float got, double y, double bias, double magnitude,
                       double peak)
{
    return bound_ratio(bound, got, &(expected_element){y, bias, 0, 1, magnitude, peak});
}

/* The worst error over its bound, among sums of `terms` products. The output is f32, so that its
 * own rounding hides nothing, and S is the true sum of magnitudes, which is below the harness's. */
static double worst_ratio(summation *sum, const char *dtype, uint32_t math, int terms)
{
    int rows = (int)min64(300, (int64_t)sqrt(4e6 / terms));
    conv_problem problem = problem_from(
        text_short("{input: [%d, %d, 1, 1], filter: [%d, %d, 1, 1], dtype: %s, output_dtype: f32}",
                   rows, terms, rows, terms, dtype)
            .text);
    float *factors[2];
    for (tensor_id id = 0; id < 2; id++) {
        tensor made = new_tensor(&problem, id, CONVRIG_NCHW);
        fill_tensor(&(fill){.kind = FILL_REAL}, &problem, id, 5, &made, 1);
        factors[id] = alloc_zeroed((size_t)rows * (size_t)terms, sizeof(float));
        for (int i = 0; i < rows * terms; i++)
            factors[id][i] = convrig_load(made.type, made.data, i);
        free(made.data);
    }
    error_bound bound = bound_for_fill(&problem, FILL_REAL, math);
    double worst = 0;
    for (int pair = 0; pair < rows * rows; pair++) {
        const float *x = factors[0] + pair / rows * terms, *w = factors[1] + pair % rows * terms;
        double y = 0, magnitude = 0;
        for (int i = 0; i < terms; i++) {
            y += (double)x[i] * w[i];
            magnitude += fabs((double)x[i] * w[i]);
        }
        worst = fmax(worst,
                     ratio_of(&bound, sum(problem.dtype, x, w, terms), y, 0, magnitude, magnitude));
    }
    free(factors[0]);
    free(factors[1]);
    return worst;
}

static const int lengths[] = {9, 64, 147, 1152, 4608, 18432};

static void right_sums_stay_under_half_the_bound(void **state)
{
    summation *const orders[] = {sum_serial, sum_reversed, sum_pairwise, sum_split};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        for (size_t order = 0; order < COUNT_OF(orders); order++)
            assert_true(worst_ratio(orders[order], "f32", 0, lengths[i]) < 0.5);
        assert_true(worst_ratio(sum_tensor_core, "f16", 0, lengths[i]) < 0.5);
    }
}

static void cut_math_fails_undeclared_and_passes_declared(void **state)
{
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        assert_true(worst_ratio(sum_tf32_rounded, "f32", 0, lengths[i]) > 1);
        assert_true(worst_ratio(sum_tf32_truncated, "f32", CONVRIG_MATH_TF32, lengths[i]) < 0.75);
        for (const char *const *dtype = (const char *[]){"f16", "bf16", NULL}; *dtype; dtype++) {
            assert_true(worst_ratio(sum_narrow, *dtype, 0, lengths[i]) > 1);
            double declared = worst_ratio(sum_narrow, *dtype, CONVRIG_MATH_NARROW_SUM, lengths[i]);
            assert_true(declared > 0.05 && declared < 0.5);
        }
    }
}

static void special_values_are_judged_rightly(void **state)
{
    conv_problem problem =
        problem_from("{input: [1, 1, 1, 1], filter: [1, 1, 1, 1], dtype: f16, bias: true}");
    error_bound exact = bound_for_fill(&problem, FILL_EXACT, 0),
                real = bound_for_fill(&problem, FILL_REAL, 0);
    error_bound late = bound_for_fill(&problem, FILL_EXACT, CONVRIG_MATH_LATE_BIAS);
    assert_true(ratio_of(&exact, -0.0f, 0, 0, 0, 0) == 0);
    assert_true(ratio_of(&exact, 2048, 2049, 0, 0, 0) == 0 &&
                ratio_of(&exact, 2050, 2049, 0, 0, 0) > 1);
    assert_true(ratio_of(&exact, 2048, 2050, 1, 0, 0) > 1 &&
                ratio_of(&late, 2048, 2050, 1, 0, 0) == 0);
    assert_true(ratio_of(&exact, NAN, 1, 0, 1, 1) > 1 && ratio_of(&real, NAN, 1, 0, 1, 1) > 1);
    assert_true(ratio_of(&real, INFINITY, 7e4, 0, 7e4, 0) == 0 &&
                ratio_of(&real, INFINITY, 6e4, 0, 6e4, 0) > 1);
    assert_true(ratio_of(&real, -INFINITY, 7e4, 0, 7e4, 0) > 1 &&
                ratio_of(&real, 65504, 7e4, 0, 7e4, 0) > 1);
}

static void a_relu_admits_only_what_a_sum_within_its_bound_would_give(void **state)
{
    conv_problem problem =
        problem_from("{input: [1, 1, 1, 1], filter: [1, 1, 1, 1], activation: relu}");
    error_bound exact = bound_for_fill(&problem, FILL_EXACT, 0),
                real = bound_for_fill(&problem, FILL_REAL, 0);
    assert_true(ratio_of(&exact, 0, -3, 0, 0, 0) == 0 && ratio_of(&exact, -0.0f, -3, 0, 0, 0) == 0);
    assert_true(ratio_of(&exact, -3, -3, 0, 0, 0) > 1 && ratio_of(&exact, 0, 3, 0, 0, 0) > 1);
    assert_true(ratio_of(&exact, NAN, -3, 0, 1, 1) > 1 && ratio_of(&real, NAN, -3, 0, 1, 1) > 1);
    const double near = bound_at(&real, 0, 0, 1, 0) / 4;
    assert_true(ratio_of(&real, 0, near, 0, 1, 0) <= 1 &&
                ratio_of(&real, (float)near, -near, 0, 1, 0) <= 1);
    assert_true(ratio_of(&real, 0, 8 * near, 0, 1, 0) > 1 &&
                ratio_of(&real, (float)near, -1, 0, 1, 0) > 1);
    assert_true(ratio_of(&real, (float)-near, -near, 0, 1, 0) > 1 &&
                ratio_of(&real, -INFINITY, -1e39, 0, 1e39, 0) > 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_sums_stay_under_half_the_bound),
        cmocka_unit_test(cut_math_fails_undeclared_and_passes_declared),
        cmocka_unit_test(special_values_are_judged_rightly),
        cmocka_unit_test(a_relu_admits_only_what_a_sum_within_its_bound_would_give),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
