/* Statistics, totals and free memory, on made-up figures. */
#include "unit.h"

#include "base/free_memory.h"
#include "render/totals.h"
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
        row_set_fraction(&rows[i], COLUMN_SPEEDUP, second / medians[i]);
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
    assert_true(first.cases == 2 && first.cases_in_all == 3 && first.seconds == 5 &&
                first.flops == 40);
    assert_true(fabs(first.speedup - 4) < 1e-12 &&
                totals_for(&sums, 0, TIMED_ANY, 1, 3).seconds == 22);
    assert_false(totals_for(&sums, 0, TIMED_ANY, 2, 3).present);
    backend_total whole = totals_for(&sums, 0, TIMED_ALL, 0, 3);
    assert_true(whole.present && whole.cases == 3 && whole.seconds == 505);
    assert_false(totals_for(&sums, 0, TIMED_ALL, 1, 3).present);
    totals_free(&sums);
}

static void free_memory_is_the_least_of_machine_and_cgroups(void **state)
{
    expect_exit(0, "mkdir -p proc/self sys/fs/cgroup/{job/step,memory/old}");
    write_file("proc/meminfo", "MemTotal: 99 kB\nMemAvailable:   10 kB\n");
    write_file("proc/self/cgroup", "4:memory:/old\n0::/job/step\n");
    write_file("sys/fs/cgroup/job/step/memory.max", "max\n");
    assert_true(free_memory_bytes_under(".") == 10240);
    write_file("sys/fs/cgroup/job/memory.max", "8000\n");
    write_file("sys/fs/cgroup/job/memory.current", "5000\n");
    write_file("sys/fs/cgroup/job/memory.stat", "anon 1\ninactive_file 300\nactive_file 20\n");
    assert_true(free_memory_bytes_under(".") == 3320);
    write_file("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "2000\n");
    write_file("sys/fs/cgroup/memory/old/memory.usage_in_bytes", "500\n");
    assert_true(free_memory_bytes_under(".") == 1500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_take_the_tabulated_ranks),
        cmocka_unit_test(pairing_cancels_the_noise_of_a_round),
        cmocka_unit_test(totals_weight_by_count_over_the_common_cases),
        shell_test(free_memory_is_the_least_of_machine_and_cgroups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
