#include "unit.h"

#include "session/fuzz/generate.h"
#include "tensor/fill.h"

#include <convrig/epilogue.h>

#include <float.h>

static double *values_of(const conv_problem *problem, tensor_id id, fill how, convrig_layout layout,
                         int threads, int64_t *count)
{
    tensor made = new_tensor(problem, id, layout);
    fill_tensor(&how, problem, id, 2019, &made, threads);
    double *plain = plain_copy(&made, count);
    free(made.data);
    return plain;
}

static void values_do_not_depend_on_layout_or_threads(void **state)
{
    conv_problem problem =
        problem_from("{input: [3, 37, 50, 60], filter: [19, 37, 2, 3], dtype: f16}");
    for (tensor_id id = 0; id < TENSOR_Y; id++) {
        int64_t count;
        double *first = values_of(&problem, id, (fill){.kind = FILL_REAL}, CONVRIG_NCHW, 1, &count);
        for (convrig_layout layout = 0; layout <= CONVRIG_NHWC; layout++) {
            double *other = values_of(&problem, id, (fill){.kind = FILL_REAL}, layout, 3, &count);
            assert_memory_equal(first, other, (size_t)count * sizeof *first);
            free(other);
        }
        free(first);
    }
}

static void real_values_have_their_distribution_and_a_full_mantissa(void **state)
{
    conv_problem problem = problem_from("{input: [1, 1, 500, 500], filter: [1, 1, 1, 1]}");
    int64_t count;
    double *x = values_of(&problem, TENSOR_X, (fill){.kind = FILL_REAL}, CONVRIG_NCHW, 1, &count);
    double sum = 0, squares = 0, negative = 0, odd = 0, share = 1 / (double)count;
    for (int64_t i = 0; i < count; i++) {
        assert_true(fabs(x[i]) >= 0.25 && fabs(x[i]) < 7);
        sum += fabs(x[i]) * share;
        squares += x[i] * x[i] * share;
        negative += (x[i] < 0) * share;
        odd += convrig_float_bits((float)x[i]) % 2 * share;
    }
    assert_true(fabs(sum - 3) < 0.01 && fabs(sqrt(squares - sum * sum) - 1) < 0.01);
    assert_true(fabs(negative - 0.5) < 0.01 && fabs(odd - 0.5) < 0.01);
    free(x);
}

/* The largest value, and the largest power of two that divides them all. */
static void measure(const conv_problem *problem, tensor_id id, fill_kind kind, double *largest,
                    double *unit)
{
    int64_t count;
    double *values = values_of(problem, id, (fill){.kind = kind}, CONVRIG_NCHW, 1, &count);
    *largest = 0;
    *unit = 0x1p200;
    for (int64_t i = 0; i < count; i++) {
        assert_true(isfinite(values[i]));
        *largest = fmax(*largest, fabs(values[i]));
        while (values[i] / *unit != trunc(values[i] / *unit))
            *unit /= 2;
    }
    free(values);
}

static void range_fills_are_finite_and_sum_exactly_in_f32(void **state)
{
    for (int64_t index = 0; index < 400; index++) {
        conv_problem problem = fuzz_problem(3, index, FORWARD_BITS | SHAPE_BITS);
        for (fill_kind kind = FILL_RANGE; kind <= FILL_UNDERFLOW && fill_applies(kind, &problem);
             kind++) {
            double largest[TENSOR_Y], unit[TENSOR_Y];
            for (tensor_id id = 0; id < TENSOR_Y; id++)
                measure(&problem, id, kind, &largest[id], &unit[id]);
            double worst_sum =
                (double)problem_reduction(&problem) * largest[TENSOR_X] * largest[TENSOR_W] +
                largest[TENSOR_BIAS];
            assert_true(worst_sum <=
                        0x1p24 * fmin(unit[TENSOR_X] * unit[TENSOR_W], unit[TENSOR_BIAS]));
        }
    }
}

/* So a kernel that flushes subnormals, as the bf16 instructions do, is held to the same bounds. */
static void no_bf16_value_or_sum_is_subnormal(void **state)
{
    const uint64_t bits = (FORWARD_BITS & ~(CONVRIG_F32 | CONVRIG_F16)) | CONVRIG_EPILOGUES;
    for (int64_t index = 0; index < 60; index++) {
        conv_problem problem = fuzz_problem(5, index, bits);
        assert_int_equal(problem.dtype, CONVRIG_BF16);
        for (fill_kind kind = 0; kind <= FILL_SEVEN_BITS; kind++) {
            if (!fill_applies(kind, &problem))
                continue;
            double largest, unit[TENSOR_Y];
            for (tensor_id id = 0; id < TENSOR_Y; id++) {
                measure(&problem, id, kind, &largest, &unit[id]);
                assert_true(unit[id] >= FLT_MIN);
            }
            assert_true(unit[TENSOR_X] * unit[TENSOR_W] >= FLT_MIN);
        }
    }
}

static void check_rounds(fill_kind kind, const char *yaml, bool every_filter)
{
    conv_problem problem = problem_from(yaml);
    const direction_roles *roles = problem_roles(&problem);
    axis_view view = problem_view(&problem, roles->filter, roles->across_filters);
    int64_t terms = problem_reduction(&problem), count,
            places = every_filter ? view.length * terms : terms;
    bool *covered = alloc_zeroed((size_t)places, sizeof *covered);
    for (int round = 0; round < fill_rounds(kind, &problem); round++) {
        double *taps = values_of(&problem, roles->filter, (fill){.kind = kind, .round = round},
                                 CONVRIG_NCHW, 1, &count);
        for (int64_t filter = 0; filter < view.length; filter++) {
            double magnitudes = 0;
            for (int64_t term = 0; term < terms; term++) {
                double tap = taps[(term / view.inners * view.length + filter) * view.inners +
                                  term % view.inners];
                magnitudes += fabs(tap);
                covered[(filter * terms + term) % places] |= tap != 0;
            }
            assert_true(magnitudes <= (double)fill_taps(kind, &problem));
        }
        free(taps);
    }
    for (int64_t i = 0; i < places; i++)
        assert_true(covered[i]);
    free(covered);
}

static void sparse_and_thin_rounds_cover_every_tap(void **state)
{
    check_rounds(
        FILL_SPARSE,
        "{input: [1, 3, 3, 3], filter: [500, 3, 3, 3], dtype: bf16, direction: backward_data}",
        true);
    check_rounds(
        FILL_SPARSE,
        "{input: [5, 2, 30, 31], filter: [3, 2, 1, 1], dtype: bf16, direction: backward_weights}",
        true);
    check_rounds(FILL_SPARSE, "{input: [1, 500, 3, 3], filter: [3, 500, 3, 3], dtype: bf16}", true);
    check_rounds(FILL_SPARSE, "{input: [1, 2048, 3, 3], filter: [4, 2048, 3, 3], dtype: bf16}",
                 false);
    check_rounds(FILL_THIN, "{input: [1, 128, 3, 3], filter: [16, 128, 3, 3], dtype: f16}", false);
}

static void special_values_do_not_depend_on_layout_either(void **state)
{
    conv_problem problem = problem_from("{input: [3, 37, 20, 30], filter: [19, 37, 2, 3]}");
    for (fill_kind kind = FILL_MOSTLY_ZERO; kind <= FILL_UNEVEN; kind++) {
        for (tensor_id id = 0; id < TENSOR_Y; id++) {
            fill how = {.kind = kind, .edits = {1, 1, 1}};
            int64_t count;
            double *first = values_of(&problem, id, how, CONVRIG_NCHW, 1, &count);
            double *other = values_of(&problem, id, how, CONVRIG_NC1HWC0, 3, &count);
            assert_memory_equal(first, other, (size_t)count * sizeof *first);
            free(first);
            free(other);
        }
    }
}

static void an_edit_exchanges_two_elements(void **state)
{
    conv_problem problem = problem_from("{input: [2, 9, 12, 12], filter: [7, 9, 3, 3], stride: 5}");
    for (tensor_id id = 0; id < TENSOR_Y; id++) {
        int64_t count, changed = 0;
        double *before = values_of(&problem, id, (fill){0}, CONVRIG_NHWC, 1, &count), total = 0;
        double *after =
            values_of(&problem, id, (fill){.edits = {1, 1, 1}}, CONVRIG_NHWC, 1, &count);
        for (int64_t i = 0; i < count; i++) {
            changed += before[i] != after[i];
            total += after[i] - before[i];
            /* With this stride no output reads columns 3 and 4. */
            assert_true(id != TENSOR_X || before[i] == after[i] || i % 12 % 5 < 3);
        }
        assert_true(changed == 2 && total == 0);
        free(before);
        free(after);
    }
}

static void mostly_zero_data_has_zero_rows_and_planes(void **state)
{
    conv_problem problem = problem_from("{input: [8, 40, 24, 24], filter: [1, 40, 1, 1]}");
    int64_t count, zeros = 0, planes = 0, rows = 0;
    double *x = values_of(&problem, TENSOR_X, (fill){FILL_MOSTLY_ZERO}, CONVRIG_NCHW, 1, &count);
    for (const double *plane = x; plane < x + count; plane += 24 * 24) {
        int64_t zero_rows = 0;
        for (const double *row = plane; row < plane + 24 * 24; row += 24) {
            int64_t before = zeros;
            for (int i = 0; i < 24; i++) {
                assert_true(row[i] >= 0);
                zeros += row[i] == 0;
            }
            zero_rows += zeros - before == 24;
        }
        planes += zero_rows == 24;
        rows += zero_rows < 24 ? zero_rows : 0;
    }
    assert_in_range(100 * zeros / count, 70, 92);
    assert_true(planes > 20 && rows > 200);
    free(x);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_do_not_depend_on_layout_or_threads),
        cmocka_unit_test(special_values_do_not_depend_on_layout_either),
        cmocka_unit_test(an_edit_exchanges_two_elements),
        cmocka_unit_test(mostly_zero_data_has_zero_rows_and_planes),
        cmocka_unit_test(real_values_have_their_distribution_and_a_full_mantissa),
        cmocka_unit_test(range_fills_are_finite_and_sum_exactly_in_f32),
        cmocka_unit_test(no_bf16_value_or_sum_is_subnormal),
        cmocka_unit_test(sparse_and_thin_rounds_cover_every_tap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
