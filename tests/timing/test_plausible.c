/* Times that cannot be those of real calls. The zoo has the kernels whose timed calls are wrong. */
#include "paced.h"

#include <stdio.h>

#define SMALL "--case '{input: [2, 8, 6, 6], filter: [4, 8, 3, 3]}' "

static const char *run_hasty(int code, const char *flags, const char *options)
{
    expect_exit(0,
                "cc -O2 -shared -fPIC -I$SOURCE/include $SOURCE/tests/plugins/hasty.c -o k.so %s",
                flags);
    return expect_exit(code, PACED "convrig run --plugin k.so --threads 1 --csv r.csv %s", options);
}

static void reusing_the_last_call_fails(void **state)
{
    expect_text(run_hasty(1, "-DREUSES=1", SMALL), "when two of its inputs' elements are new");
    assert_string_equal(csv_cell("r.csv", 0, "median_us"), "");
    expect_text(run_hasty(1, "-DREUSES=1 -DQUICK=1400", SMALL), "they take 1.40 ms");
    /* Even where a sample is one call, which is then often the one after the checked call. */
    expect_text(run_hasty(1, "-DREUSES=1 -DCOST=200000", SMALL), "reuse earlier work");
}

static void computing_only_what_changed_fails(void **state)
{
    expect_text(run_hasty(1, "-DREUSES=99", SMALL),
                "us, but a checked call takes at least 2.00 ms when its data is new");
}

static void the_checked_call_stays_out_of_the_time(void **state)
{
    run_hasty(0, "-DREUSES=0 -DCOST=700", SMALL);
    assert_true(csv_number("r.csv", 0, "min_us") == 700 &&
                csv_number("r.csv", 0, "high_us") == 700);
}

static void calls_of_uneven_length_pass(void **state)
{
    run_hasty(0, "-DREUSES=0 -DUNEVEN -DCOST=9000", SMALL);
}

static void a_rate_past_the_machine_fails(void **state)
{
    /* A cold sample is one call, so the real work stays short. */
    static const char cold[] = "--cache cold --rounds 6 --case '{input: [1, 64, 24, 24], ";
    char options[256];
    snprintf(options, sizeof options, "%s filter: [64, 64, 1, 1]}'", cold);
    expect_text(run_hasty(1, "-DREUSES=0 -DCOST=1", options), "its timed calls cannot be real");
    /* Taps on padding are no work: nearly all of these are. */
    snprintf(options, sizeof options,
             "%s filter: [1, 64, 1, 1], pad: [0, 0, 0, 40000], stride: [24, 1]}'", cold);
    run_hasty(0, "-DREUSES=0 -DCOST=1", options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(reusing_the_last_call_fails),
        shell_test(computing_only_what_changed_fails),
        shell_test(the_checked_call_stays_out_of_the_time),
        shell_test(calls_of_uneven_length_pass),
        shell_test(a_rate_past_the_machine_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
