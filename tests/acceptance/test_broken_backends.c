/* What a broken GPU backend costs a run, in fresh workers and in other backends' rows. */
#include "shell.h"

#define ON_DEVICE "CONVRIG_DEVICE_MODULE=$PLUGINS/device-with-file.so ZOO_ON_DEVICE=1 "
#define ON_SLOW_DEVICE ON_DEVICE "SLOW_TO_START=1 "
#define ZOO "--reference fast --plugin $PLUGINS/zoo.so --csv r.csv --backend "
#define BATCHES(list)                                                                              \
    "--case '{input: [-1, 3, 5, 5], filter: [4, 3, 3, 3], sweep: {batch: [" list "]}}' "
#define UNRULY "--plugin $PLUGINS/unruly.so --csv r.csv --backend unruly --backend unruly:"

static int workers_started(void)
{
    return count_text(expect_exit(0, "cat starts && rm starts"), "\n");
}

static void the_gpu_is_initialised_once(void **state)
{
    expect_exit(1, ON_DEVICE "convrig verify " BATCHES("2, 3") ZOO "first-image");
    const char *starts = expect_exit(0, "uniq starts && rm starts");
    assert_string_equal(starts, "cold\nheld\n");
    expect_exit(0, ON_DEVICE "convrig backends --plugin $PLUGINS/zoo.so");
    assert_string_equal(expect_exit(0, "uniq starts"), "cold\nheld\n");
}

static void later_failures_start_one_worker_each(void **state)
{
    expect_no_text(
        expect_exit(1, ON_SLOW_DEVICE "convrig verify " BATCHES("3, 4, 5") ZOO "first-image"),
        "diagnosed");
    int for_three = workers_started();
    assert_true(for_three > 3);
    const char *output = expect_exit(1, ON_SLOW_DEVICE "convrig verify " BATCHES("3, 4, 5, 6, 1, 7")
                                            ZOO "first-image");
    expect_text(output, "first-image: only the first 3 failures were diagnosed");
    expect_text(output, "3 fail, logic: wrong values, only images after the first\n");
    expect_text(output, "2 fail, logic: wrong values, only images after the first; not diagnosed");
    expect_text(csv_cell("r.csv", 5, "detail"), "after 1 other case in its worker");
    assert_int_equal(workers_started(), for_three + 2);

    expect_no_text(expect_exit(1, "convrig verify " BATCHES("2, 3, 4, 5") ZOO "first-image"),
                   "diagnosed");
}

static void an_undiagnosed_failure_keeps_the_cases_that_it_needs(void **state)
{
    expect_exit(1,
                ON_DEVICE "convrig verify --case '{input: [-1, 4, 7, 7], filter: [4, 4, 3, 3], "
                          "stride: 3, sweep: {batch: [1, 2, 3, 4], pad: [[0, 1, 0, 1], [1, 0, 1, "
                          "0]]}}' " ZOO "caches-by-sizes >first");
    expect_text(expect_exit(1, ON_DEVICE "eval \"$(sed -n '/; not diagnosed/,$s/^ *reproduce: //p' "
                                         "first | head -n 1)\""),
                "passes in a fresh worker");
}

static void every_crash_is_followed_by_a_probe(void **state)
{
    expect_exit(4, ON_DEVICE "DEVICE_FAULT=card convrig verify " BATCHES("64, 65, 66, 67, 68") ZOO
                "right-plain");
    assert_string_equal(csv_column("r.csv", "status"), "skipped skipped skipped skipped skipped");
    expect_text(csv_cell("r.csv", 4, "detail"), "the device is at fault");
}

static void a_backend_is_given_up_after_its_failures(void **state)
{
    expect_exit(1, "convrig verify --max-failures 2 " BATCHES("2, 1, 3, 1") ZOO
                "first-image --backend right-plain");
    assert_string_equal(csv_column("r.csv", "status"),
                        "fail pass pass pass fail pass skipped pass");
    expect_text(csv_cell("r.csv", 6, "detail"), "given up after 2 failures");

    write_file("known.yaml", "- {case: '*', backend: first-image, reason: planted}\n");
    expect_exit(0, "convrig verify --max-failures 1 --known-failures known.yaml " BATCHES("2, 3")
                       ZOO "first-image");
    expect_text(expect_exit(2, "convrig verify --max-failures few smoke"),
                "--max-failures: 'few' is not a whole number");
}

static void a_backend_is_given_up_after_a_hang_or_its_time(void **state)
{
    expect_exit(1, "convrig verify --max-failures 9 --timeout 2 " BATCHES("3, 2") UNRULY "hang");
    assert_string_equal(csv_column("r.csv", "status"), "pass timeout pass skipped");
    expect_text(csv_cell("r.csv", 3, "detail"), "given up after a timeout");
    expect_exit(1, "convrig verify --max-seconds 3 --timeout 4 " BATCHES("3, 2") UNRULY "hang");
    assert_string_equal(csv_column("r.csv", "status"), "pass timeout pass skipped");
    expect_text(csv_cell("r.csv", 3, "detail"), "given up after 3 s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(the_gpu_is_initialised_once),
        shell_test(later_failures_start_one_worker_each),
        shell_test(an_undiagnosed_failure_keeps_the_cases_that_it_needs),
        shell_test(every_crash_is_followed_by_a_probe),
        shell_test(a_backend_is_given_up_after_its_failures),
        shell_test(a_backend_is_given_up_after_a_hang_or_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
