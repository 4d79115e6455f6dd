/* Medians and their intervals, on made-up figures. */
#include "unit.h"

#include "timing/statistics.h"

/* The ranks are those of the binomial tables for a 95% interval of the median. */
static void intervals_take_the_tabulated_ranks(void **state)
{
    static const int table[][3] = {{6, 1, 6}, {9, 2, 8}, {21, 6, 16}, {100, 40, 61}};
    double samples[100];
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        int count = table[i][0];
        for (int j = 0; j < count; j++)
            samples[j] = count - j;
        sample_summary found = summarize(samples, count);
        assert_true(found.least == 1 && found.median == (count + 1) / 2.0);
        assert_true(found.low == table[i][1] && found.high == table[i][2]);
    }
}

static void pairing_cancels_the_noise_of_a_round(void **state)
{
    sample_summary ratio =
        summarize_ratios((double[]){2, 20, 6, 200, 4, 8}, (double[]){1, 10, 3, 100, 2, 4}, 6);
    assert_true(ratio.low == 2 && ratio.median == 2 && ratio.high == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_take_the_tabulated_ranks),
        cmocka_unit_test(pairing_cancels_the_noise_of_a_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
