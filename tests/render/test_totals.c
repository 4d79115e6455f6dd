/* A suite's totals, on made-up figures. */
#include "unit.h"

#include "render/totals.h"

static void add_case(totals *sums, int64_t count, double first, double second)
{
    conv_case item = {"suite", "case", problem_from("{input: [1, 5, 1, 1], filter: [1, 5, 1, 1]}"),
                      count};
    result_row rows[3];
    const double medians[] = {first, second, 0};
    for (int i = 0; i < 3; i++) {
        rows[i] = row_empty();
        row_set_case(&rows[i], &item);
        row_set_text(&rows[i], COLUMN_STATUS, medians[i] ? "pass" : "unsupported");
        row_set_fraction(&rows[i], COLUMN_MEDIAN_US, 1e6 * medians[i]);
        row_set_fraction(&rows[i], COLUMN_LOW_US, 1e6 * medians[i] * 0.75);
        row_set_fraction(&rows[i], COLUMN_HIGH_US, 1e6 * medians[i] * 1.5);
        row_set_text(&rows[i], COLUMN_BACKEND, i == 1 ? "peer" : "other");
        row_set_text(&rows[i], COLUMN_RELATIVE_TO, "peer");
        row_set_fraction(&rows[i], COLUMN_SPEEDUP, second / medians[i]);
        row_set_fraction(&rows[i], COLUMN_SPEEDUP_LOW, second / medians[i] / 2);
        row_set_fraction(&rows[i], COLUMN_SPEEDUP_HIGH, second / medians[i] * 2);
    }
    totals_add(sums, rows, 3);
    for (int i = 0; i < 3; i++)
        row_free(&rows[i]);
}

static void totals_weight_by_count_over_the_common_cases(void **state)
{
    totals sums = {0};
    add_case(&sums, 3, 1, 2);
    add_case(&sums, 1, 2, 16);
    add_case(&sums, 5, 100, 0);
    backend_total first = totals_for(&sums, 0, TIMED_ANY, 0, 3);
    assert_true(first.sum.cases == 2 && first.cases_in_all == 3 && first.flops == 40);
    estimate time = first.sum.time, speedup = time_sum_speedup(&first.sum);
    assert_true(time.value == 5e6 && time.low == 3.75e6 && time.high == 7.5e6);
    assert_true(speedup.value == 4.4 && speedup.low == 2.2 && speedup.high == 8.8);
    assert_true(fabs(first.mean_speedup - 4) < 1e-12 &&
                totals_for(&sums, 0, TIMED_ANY, 1, 3).sum.time.value == 22e6);
    assert_false(totals_for(&sums, 0, TIMED_ANY, 2, 3).present);
    backend_total whole = totals_for(&sums, 0, TIMED_ALL, 0, 3);
    assert_true(whole.present && whole.sum.cases == 3 && whole.sum.time.value == 505e6);
    assert_false(totals_for(&sums, 0, TIMED_ALL, 1, 3).present);
    totals_free(&sums);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_weight_by_count_over_the_common_cases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
