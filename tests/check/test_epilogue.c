/* The bounds and fills of activations and 8-bit outputs, on simulated kernels. */
#include "unit.h"

#include "check/bound.h"
#include "check/trials.h"

#include <convrig/epilogue.h>

enum { ROWS = 24, OUTPUTS = ROWS * ROWS };

static conv_problem product_of(int terms, const char *keys)
{
    char *yaml = alloc_format("{input: [%d, %d, 1, 1], filter: [%d, %d, 1, 1], %s}", ROWS, terms,
                              ROWS, terms, keys);
    conv_problem problem = problem_from(yaml);
    free(yaml);
    return problem;
}

static double ratio_at(const error_bound *bound, double got, double z)
{
    return bound_ratio(bound, got, &(expected_element){z, .scale = 1});
}

static void the_headers_functions_keep_within_half_the_bound(void **state)
{
    for (const named_value *row = activation_names; row->name; row++) {
        conv_problem problem = product_of(1, text_short("activation: %s", row->name).text);
        error_bound bound = bound_for_fill(&problem, FILL_EXACT, 0);
        double allowed = problem_activation(&problem).form >= BOUNDED ? 0.5 : 1;
        float size = 1e-30f;
        while (size < 1e30f) {
            for (int sign = -1; sign <= 1; sign += 2)
                if (!(ratio_at(&bound, convrig_activate(row->value, 0.01f, (float)sign * size),
                               (float)sign * size) <= allowed))
                    fail_msg("%s at %g", row->name, (float)sign * size);
            size *= size > 0.01f && size < 200 ? 1.001f : 1.3f;
        }
    }
}

static void only_approx_admits_gelu_tanh_for_gelu(void **state)
{
    conv_problem problem = product_of(1, "activation: gelu");
    error_bound strict = bound_for_fill(&problem, FILL_EXACT, 0);
    error_bound approximate = bound_for_fill(&problem, FILL_EXACT, CONVRIG_MATH_APPROX);
    for (int step = -400; step <= 400; step++)
        assert_true(ratio_at(&approximate, convrig_activate(CONVRIG_GELU_TANH, 0, (float)step / 32),
                             step / 32.0) < 0.5);
    assert_true(ratio_at(&strict, convrig_activate(CONVRIG_GELU_TANH, 0, 1), 1) > 100);
    assert_true(ratio_at(&approximate, convrig_activate(CONVRIG_SILU, 0, 1), 1) > 100);
}

static void an_integer_may_differ_only_near_a_tie(void **state)
{
    conv_problem problem = product_of(1, "dtype: s8, output_dtype: s8, zero_point: {output: 10}");
    error_bound exact = bound_for_fill(&problem, FILL_EXACT, 0),
                real = bound_for_fill(&problem, FILL_REAL, 0);
    assert_true(ratio_at(&exact, 12, 2.5) == 0 && ratio_at(&exact, 13, 2.5) > 1);
    assert_true(ratio_at(&real, 12, 2.5 + 1e-7) == 0 && ratio_at(&real, 13, 2.5 + 1e-7) == 0);
    assert_true(ratio_at(&real, 12, 2.5 + 1e-5) > 1 && ratio_at(&real, 14, 2.5) > 1);
    assert_true(ratio_at(&real, 127, 500) == 0 && ratio_at(&real, -128, -500) == 0);
    assert_true(ratio_at(&real, 126, 500) > 1);
    problem = product_of(1, "dtype: u8");
    real = bound_for_fill(&problem, FILL_REAL, 0);
    assert_true(ratio_at(&real, 0x1p30 + 1, 0x1p30 + 1) == 0 &&
                ratio_at(&real, 0x1p30, 0x1p30 + 1) > 1);
}

static double *values_of(const conv_problem *problem, tensor_id id, const fill *how)
{
    tensor made = new_tensor(problem, id, CONVRIG_NCHW);
    fill_tensor(how, problem, id, 3, &made, 1);
    int64_t count;
    double *values = plain_copy(&made, &count);
    for (int64_t i = 0; i < count; i++)
        values[i] -= problem_zero_point(problem, id);
    free(made.data);
    return values;
}

/* Marks the outputs at which this fill fails a kernel that leaves out the last product. */
static void mark_caught(const conv_problem *problem, const fill *how, bool caught[OUTPUTS])
{
    double *x = values_of(problem, TENSOR_X, how), *w = values_of(problem, TENSOR_W, how);
    double *scales = values_of(problem, TENSOR_SCALE, how);
    error_bound bound = bound_for_fill(problem, how->kind, 0);
    for (int i = 0; i < OUTPUTS; i++) {
        double sum = 0, last = 0, scale = problem->scale ? scales[i % ROWS] : 1;
        for (int64_t c = 0; c < problem->c; c++)
            sum += last = scale * x[i / ROWS * problem->c + c] * w[i % ROWS * problem->c + c];
        double got = problem_output_for(problem, sum - last);
        caught[i] |= bound_ratio(&bound, round_to(problem->output_dtype, (float)got),
                                 &(expected_element){sum, .scale = scale}) > 1;
    }
    free(x);
    free(w);
    free(scales);
}

/* Of single outputs, by the fills of small integers that have every tap. */
static double share_caught(int terms, const char *keys)
{
    conv_problem problem = product_of(terms, keys);
    trial_list trials = trials_to_export(&problem);
    bool caught[OUTPUTS] = {0};
    for (const trial *each = trials.items; each < trials.items + trials.count; each++)
        if (each->data.kind == FILL_EXACT || each->data.kind == FILL_KNEES ||
            each->data.kind == FILL_TAILS)
            mark_caught(&problem, &each->data, caught);
    double share = 0;
    for (int i = 0; i < OUTPUTS; i++)
        share += caught[i] / (double)OUTPUTS;
    return share;
}

static void no_activation_hides_a_missing_product(void **state)
{
    static const int lengths[] = {9, 147, 576, 4608};
    for (const named_value *type = dtype_names; !(type->value & CONVRIG_8_BIT); type++) {
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            double plain = share_caught(lengths[i], text_short("dtype: %s", type->name).text);
            for (const named_value *row = activation_names + 1; row->name; row++) {
                double share = share_caught(
                    lengths[i],
                    text_short("dtype: %s, activation: %s", type->name, row->name).text);
                /* The two have different values, so their shares differ a little by chance. */
                if (share < plain - 0.03)
                    fail_msg("%s, %s, %d terms: %.3f against %.3f", type->name, row->name,
                             lengths[i], share, plain);
            }
        }
    }
}

static void integer_passes_reach_the_ends_of_their_types(void **state)
{
    conv_problem problem = product_of(64, "dtype: u8, zero_point: {input: 7}");
    for (const fill_kind *kind = (fill_kind[]){FILL_RANGE, FILL_SIGNS, FILL_REAL, 0}; *kind;
         kind++) {
        for (tensor_id id = TENSOR_X; id <= TENSOR_W; id++) {
            double *values = values_of(&problem, id, &(fill){*kind}), least = INFINITY,
                   most = -INFINITY;
            for (int i = 0; i < ROWS * 64; i++) {
                least = fmin(least, values[i]);
                most = fmax(most, values[i]);
            }
            assert_true(least == (id == TENSOR_X ? -7 : -128) && most == least + 255);
            free(values);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_headers_functions_keep_within_half_the_bound),
        cmocka_unit_test(only_approx_admits_gelu_tanh_for_gelu),
        cmocka_unit_test(an_integer_may_differ_only_near_a_tie),
        cmocka_unit_test(no_activation_hides_a_missing_product),
        cmocka_unit_test(integer_passes_reach_the_ends_of_their_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
