/* What must hold for every row of the model's tables, so that a new row is tested by being there.
 */
#include "unit.h"

#include "model/fields.h"
#include "results/row.h"
#include "session/fuzz/generate.h"

static void each_member_of_a_problem_has_one_field(void **state)
{
    conv_problem problem = {0};
    for (int i = 0; i < FIELD_COUNT; i++)
        field_set(&problem_fields[i], &problem, i + 1);
    for (int i = 0; i < FIELD_COUNT; i++)
        assert_int_equal(field_get(&problem_fields[i], &problem), i + 1);
}

static void a_problem_comes_back_from_its_row_and_from_its_bits(void **state)
{
    for (int64_t index = 0; index < 500; index++) {
        conv_case item = {"suite", "case", fuzz_problem(1, index, abi_bits(CONVRIG_ABI_VERSION)),
                          1};
        result_row row = row_empty();
        row_set_case(&row, &item);
        conv_problem again;
        assert_true(row_problem(&row, &again) && problem_equal(&again, &item.problem));
        problem_set_needs(&again, abi_problem(&item.problem).needs);
        assert_true(problem_equal(&again, &item.problem));
        row_free(&row);
    }
}

static void every_bit_belongs_to_a_version_and_the_first_gains_none(void **state)
{
    assert_int_equal(abi_bits(1), 0x0f070007);
    assert_int_equal(abi_bits(CONVRIG_ABI_VERSION),
                     ALL_DTYPES | ALL_DIRECTIONS | all_bits(feature_names));
    assert_int_equal(all_bits(activation_names) & ~all_bits(feature_names), 0);
    assert_int_equal(abi_taken(UINT64_MAX, CONVRIG_ABI_VERSION), abi_bits(1));
    assert_int_equal(abi_taken(abi_bits(2), 1), abi_bits(1));
    assert_int_equal(abi_taken(abi_bits(2), 2), abi_bits(2));
}

static void each_activation_agrees_with_its_inverse(void **state)
{
    for (const named_value *row = activation_names; row->name; row++) {
        const activation *each = activation_of(row->value);
        for (int step = -32; step <= 32; step++) {
            double sum = step / 4.0, output = each->apply(sum);
            assert_float_equal(each->nearest_sum(output, sum), sum, 1e-6);
            assert_float_equal(each->apply(each->nearest_sum(output, 0.3)), output, 1e-6);
            assert_true(!each->only_clamps || output == fmax(sum, each->apply(-INFINITY)));
        }
    }
}

static void each_type_has_the_limits_of_its_rounding(void **state)
{
    for (const named_value *row = dtype_names; row->name; row++) {
        type_limits limits = limits_of(row->value);
        float step = (float)(2 * limits.roundoff), smallest = (float)limits.smallest,
              largest = (float)limits.largest;
        assert_true(limits.roundoff == ldexp(1, -limits.precision));
        assert_true(round_to(row->value, 1 + step) > 1 && round_to(row->value, 1 + step / 2) == 1);
        assert_true(round_to(row->value, smallest) == smallest &&
                    round_to(row->value, smallest / 2) == 0);
        assert_true(round_to(row->value, largest) == largest &&
                    isinf(round_to(row->value, largest * (1 + step))));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_member_of_a_problem_has_one_field),
        cmocka_unit_test(a_problem_comes_back_from_its_row_and_from_its_bits),
        cmocka_unit_test(every_bit_belongs_to_a_version_and_the_first_gains_none),
        cmocka_unit_test(each_activation_agrees_with_its_inverse),
        cmocka_unit_test(each_type_has_the_limits_of_its_rounding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
