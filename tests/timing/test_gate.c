/* The gate's statistics, on seeded synthetic times. */
#include "unit.h"

#include "base/numbers.h"
#include "timing/gate.h"
#include "timing/statistics.h"

#include <math.h>

enum { ROUNDS = 21, RUNS = 200 };
static const double SECONDS_A_SET = 0.2;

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

typedef struct {
    int verdicts[VERDICT_COUNT], covered, sets;
} tally;

/* Today's kernel takes `ratio` times as long, in that share of its samples. */
typedef struct {
    double ratio, share;
} change;

static void simulate(const baseline_settings *settings, change real, noise kind, uint64_t seed,
                     tally *sum)
{
    random_stream stream = {.key = random_at(seed, 0)};
    gate_evidence evidence = {0};
    baseline_result result;
    do {
        double today[ROUNDS], baseline[ROUNDS];
        add_set(today, 1, kind, &stream);
        add_set(baseline, 1, kind, &stream);
        for (int round = 0; round < ROUNDS; round++)
            today[round] *= uniform(&stream) <= real.share ? real.ratio : 1;
        gate_add_set(&evidence, today, baseline, ROUNDS);
    } while (!gate_decide(settings, &evidence, SECONDS_A_SET * evidence.sets, &result));
    sum->verdicts[result.verdict]++;
    sum->covered += result.low <= real.ratio && real.ratio <= result.high;
    sum->sets += evidence.sets;
}

static tally simulate_many(double threshold, double ratio, noise kind, int64_t comparisons)
{
    tally sum = {0};
    for (uint64_t seed = 0; seed < RUNS; seed++)
        simulate(&(baseline_settings){{threshold, comparisons}}, (change){ratio, 1}, kind, seed,
                 &sum);
    return sum;
}

static void noise_alone_raises_no_alarm(void **state)
{
    const noise kinds[] = {QUIET, MEMORY_BOUND, BUSY};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        tally sum = simulate_many(0.03, 1, kinds[i], 1);
        assert_in_range(sum.verdicts[VERDICT_SLOWER], 0, 1);
        assert_in_range(sum.covered, 0.93 * RUNS, RUNS);
        assert_int_equal(simulate_many(0.03, 1, kinds[i], 500).verdicts[VERDICT_SLOWER], 0);
        assert_in_range(simulate_many(0.01, 1, kinds[i], 1).verdicts[VERDICT_SLOWER], 0, 1);
    }
}

static void five_percent_is_caught_either_way(void **state)
{
    assert_in_range(simulate_many(0.03, 1.05, QUIET, 500).verdicts[VERDICT_SLOWER], 0.95 * RUNS,
                    RUNS);
    assert_in_range(simulate_many(0.03, 1 / 1.05, QUIET, 1).verdicts[VERDICT_FASTER], 0.95 * RUNS,
                    RUNS);
    assert_in_range(simulate_many(0.03, 1.05, BUSY, 1).verdicts[VERDICT_SLOWER], 0.95 * RUNS, RUNS);
}

static void twice_the_threshold_is_caught_and_noisy_rows_get_the_time(void **state)
{
    tally quiet = simulate_many(0.01, 1.02, QUIET, 100),
          busy = simulate_many(0.01, 1.02, BUSY, 100),
          noisy = simulate_many(0.01, 1.02, MEMORY_BOUND, 100);
    assert_in_range(quiet.verdicts[VERDICT_SLOWER], 0.99 * RUNS, RUNS);
    assert_in_range(busy.verdicts[VERDICT_SLOWER], 0.99 * RUNS, RUNS);
    assert_in_range(noisy.verdicts[VERDICT_SLOWER], 0.99 * RUNS, RUNS);
    assert_true(noisy.sets > 4 * quiet.sets);
    assert_in_range(simulate_many(0.01, 1.5, QUIET, 100).sets, 3 * RUNS, 5 * RUNS);
}

static void a_change_under_the_threshold_is_the_same(void **state)
{
    tally sum = simulate_many(0.03, 1.015, QUIET, 1);
    assert_int_equal(sum.verdicts[VERDICT_SLOWER], 0);
    assert_in_range(sum.verdicts[VERDICT_SAME], 0.95 * RUNS, RUNS);
}

static void a_slowdown_of_most_calls_is_not_taken_for_a_neighbour(void **state)
{
    tally sum = {0};
    for (uint64_t seed = 0; seed < RUNS; seed++)
        simulate(&(baseline_settings){{0.03, 1}}, (change){2, 0.65}, QUIET, seed, &sum);
    assert_in_range(sum.verdicts[VERDICT_SLOWER], 0.99 * RUNS, RUNS);
}

static void the_users_budget_ends_an_undecided_row(void **state)
{
    tally sum = {0};
    simulate(&(baseline_settings){{0.001, 1}, .budget = 0.9}, (change){1}, MEMORY_BOUND, 0, &sum);
    assert_int_equal(sum.verdicts[VERDICT_UNSURE], 1);
    assert_int_equal(sum.sets, 5);
}

static void one_pair_of_workers_proves_nothing(void **state)
{
    double today[ROUNDS], baseline[ROUNDS];
    random_stream stream = {0};
    add_set(today, 2, QUIET, &stream);
    add_set(baseline, 1, QUIET, &stream);
    gate_evidence evidence = {0};
    gate_add_set(&evidence, today, baseline, ROUNDS);
    baseline_result result;
    assert_false(gate_decide(&(baseline_settings){{0.03, 1}}, &evidence, 1000, &result));
    assert_int_equal(result.verdict, VERDICT_UNSURE);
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
        cmocka_unit_test(twice_the_threshold_is_caught_and_noisy_rows_get_the_time),
        cmocka_unit_test(a_slowdown_of_most_calls_is_not_taken_for_a_neighbour),
        cmocka_unit_test(the_users_budget_ends_an_undecided_row),
        cmocka_unit_test(one_pair_of_workers_proves_nothing),
        cmocka_unit_test(the_distributions_match_their_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
