/* The gate's statistics, on seeded synthetic times. */
#include "unit.h"

#include "base/numbers.h"
#include "timing/gate.h"
#include "timing/statistics.h"

#include <math.h>

enum { ROUNDS = 21, SETS = 24, RUNS = 200 };

/* Standard deviations of a time's logarithm, and the share of samples that a neighbour slows. */
typedef struct {
    double of_workers, of_samples, disturbed;
} noise;

static const noise QUIET = {0.007, 0.02, 0}, MEMORY_BOUND = {0.03, 0.03, 0},
                   BUSY = {0.01, 0.03, 0.3};

static double uniform(random_stream *stream)
{
    return (double)random_between(stream, 1, 1 << 30) / (1 << 30);
}

static double gaussian(random_stream *stream)
{
    double radius = sqrt(-2 * log(uniform(stream)));
    return radius * cos(2 * M_PI * uniform(stream));
}

static void add_set(double *times, double cost, noise kind, random_stream *stream)
{
    double of_worker = cost * exp(kind.of_workers * gaussian(stream));
    for (int round = 0; round < ROUNDS; round++) {
        times[round] = of_worker * exp(kind.of_samples * gaussian(stream));
        if (uniform(stream) < kind.disturbed)
            times[round] *= 1 + 2 * uniform(stream);
    }
}

static baseline_result simulate(double ratio, noise kind, int64_t comparisons, uint64_t seed)
{
    random_stream stream = {.key = random_at(seed, 0)};
    double today[SETS * ROUNDS], baseline[SETS * ROUNDS];
    int ends[SETS];
    baseline_result result = {.verdict = VERDICT_UNSURE};
    for (int set = 0, first = 0; set < SETS && result.verdict == VERDICT_UNSURE;
         first = ends[set++]) {
        add_set(today + first, ratio, kind, &stream);
        add_set(baseline + first, 1, kind, &stream);
        ends[set] = first + ROUNDS;
        result = gate_judge(&(gate_settings){0.03, comparisons},
                            &(paired_times){today, baseline, ends, set + 1}, set + 1 == SETS);
    }
    return result;
}

typedef struct {
    int verdicts[VERDICT_COUNT], covered;
} tally;

static tally simulate_many(double ratio, noise kind, int64_t comparisons)
{
    tally sum = {0};
    for (uint64_t seed = 0; seed < RUNS; seed++) {
        baseline_result result = simulate(ratio, kind, comparisons, seed);
        sum.verdicts[result.verdict]++;
        sum.covered += result.low <= ratio && ratio <= result.high;
    }
    return sum;
}

static void noise_alone_raises_no_alarm(void **state)
{
    const noise kinds[] = {QUIET, MEMORY_BOUND, BUSY};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        tally sum = simulate_many(1, kinds[i], 1);
        assert_in_range(sum.verdicts[VERDICT_SLOWER], 0, 1);
        assert_in_range(sum.covered, 0.93 * RUNS, RUNS);
        assert_int_equal(simulate_many(1, kinds[i], 500).verdicts[VERDICT_SLOWER], 0);
    }
}

static void five_percent_is_caught_either_way(void **state)
{
    assert_in_range(simulate_many(1.05, QUIET, 500).verdicts[VERDICT_SLOWER], 0.95 * RUNS, RUNS);
    assert_in_range(simulate_many(1 / 1.05, QUIET, 1).verdicts[VERDICT_FASTER], 0.95 * RUNS, RUNS);
    tally busy = simulate_many(1.05, BUSY, 1);
    assert_in_range(busy.verdicts[VERDICT_SLOWER], 0.75 * RUNS, RUNS);
    assert_int_equal(busy.verdicts[VERDICT_FASTER], 0);
}

static void a_change_under_the_threshold_is_the_same(void **state)
{
    tally sum = simulate_many(1.015, QUIET, 1);
    assert_int_equal(sum.verdicts[VERDICT_SLOWER], 0);
    assert_in_range(sum.verdicts[VERDICT_SAME], 0.95 * RUNS, RUNS);
}

static void one_pair_of_workers_proves_nothing(void **state)
{
    double today[ROUNDS], baseline[ROUNDS];
    random_stream stream = {0};
    add_set(today, 2, QUIET, &stream);
    add_set(baseline, 1, QUIET, &stream);
    paired_times times = {today, baseline, (int[]){ROUNDS}, 1};
    assert_int_equal(gate_judge(&(gate_settings){0.03, 1}, &times, true).verdict, VERDICT_UNSURE);
}

static void the_distributions_match_their_tables(void **state)
{
    assert_float_equal(student_quantile(0.025, 1), 12.706, 1e-3);
    assert_float_equal(student_quantile(0.025, 2), 4.303, 1e-3);
    assert_float_equal(student_quantile(0.001, 5), 5.893, 1e-3);
    assert_float_equal(student_quantile(0.025, 30), 2.042, 1e-3);
    assert_float_equal(chance_of_at_most(2, 10), 56.0 / 1024, 1e-7);
    /* Moved in, the values are 2 2 3 4 4, whose squares about the mean sum to 4. */
    trimmed_mean mean = trimmed_mean_of((double[]){100, 2, 4, -7, 3}, 5);
    assert_float_equal(mean.mean, 3, 1e-7);
    assert_float_equal(mean.standard_error, sqrt(4.0 / 6), 1e-6);
    assert_int_equal(mean.freedom, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_alone_raises_no_alarm),
        cmocka_unit_test(five_percent_is_caught_either_way),
        cmocka_unit_test(a_change_under_the_threshold_is_the_same),
        cmocka_unit_test(one_pair_of_workers_proves_nothing),
        cmocka_unit_test(the_distributions_match_their_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
