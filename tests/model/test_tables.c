/* What must hold for every row of the model's tables, so that a new row is tested by being there.
 */
#include "unit.h"

#include "model/fields.h"
#include "model/needs.h"
#include "results/row.h"
#include "session/fuzz/generate.h"

#include <convrig/epilogue.h>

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
    for (int64_t index = 0; index < 2000; index++) {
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
    assert_int_equal(abi_bits(CONVRIG_ABI_VERSION), ALL_DIRECTIONS | all_bits(takes_names()));
    assert_int_equal(ALL_ACTIVATIONS, CONVRIG_ACTIVATIONS);
    assert_int_equal(abi_taken(UINT64_MAX, CONVRIG_ABI_VERSION), abi_bits(1));
    assert_int_equal(abi_taken(abi_bits(2), 1), abi_bits(1));
    assert_int_equal(abi_taken(abi_bits(2), 2), abi_bits(2));
}

static void each_activation_turns_where_its_row_says(void **state)
{
    for (const named_value *row = activation_names; row->name; row++) {
        activation each = activation_of(row->value, 0.25);
        for (int step = -6400; step < 6400; step++) {
            double z = step / 256.0, here = activate(&each, z),
                   next = activate(&each, z + 1 / 256.0);
            assert_true(next >= here || z < each.lowest_at);
            assert_true(next <= here || !each.lowest_at || z + 1 / 256.0 > each.lowest_at);
            assert_true(each.form != CLAMPS_BELOW || here == fmax(z, activate(&each, -INFINITY)));
        }
        double lowest = activate(&each, each.lowest_at);
        assert_true(!each.lowest_at || (activate(&each, each.lowest_at - 1e-6) > lowest &&
                                        activate(&each, each.lowest_at + 1e-6) > lowest));
    }
}

static float stored_as(uint64_t type, float value)
{
    uint32_t element;
    convrig_store_any(type, &element, 0, value);
    return (float)convrig_load_any(type, &element, 0);
}

static void each_type_has_the_limits_of_its_rounding(void **state)
{
    for (const named_value *row = dtype_names; row->name; row++) {
        type_limits limits = limits_of(row->value);
        float step = (float)(2 * limits.roundoff), smallest = (float)limits.smallest,
              largest = (float)limits.largest;
        assert_true(limits.roundoff == ldexp(1, -limits.precision));
        if (row->value & INTEGER_TYPES) {
            assert_true(stored_as(row->value, 1000) == largest &&
                        stored_as(row->value, -1000) == limits.lowest);
            continue;
        }
        assert_true(stored_as(row->value, 1 + step) > 1 &&
                    stored_as(row->value, 1 + step / 2) == 1);
        assert_true(stored_as(row->value, smallest) == smallest &&
                    stored_as(row->value, smallest / 2) == 0);
        assert_true(stored_as(row->value, largest) == largest &&
                    !isfinite(stored_as(row->value, largest * (1 + step))));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_member_of_a_problem_has_one_field),
        cmocka_unit_test(a_problem_comes_back_from_its_row_and_from_its_bits),
        cmocka_unit_test(every_bit_belongs_to_a_version_and_the_first_gains_none),
        cmocka_unit_test(each_activation_turns_where_its_row_says),
        cmocka_unit_test(each_type_has_the_limits_of_its_rounding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
