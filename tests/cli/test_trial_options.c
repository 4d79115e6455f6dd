/* --seed random, --fail-fast, --trials and --align. */
#include "shell.h"

#include <stdio.h>

#define ZOO "--plugin $PLUGINS/zoo.so --backend "
#define CASE "--case '{input: [2, 3, 5, 5], filter: [4, 3, 3, 3], bias: true}' "

static void a_random_seed_is_printed_stored_and_repeatable(void **state)
{
    char seed[32], error[32], words[64];
    const char *output =
        expect_exit(1, "convrig verify " CASE "--seed random --csv r.csv " ZOO "hidden-tf32");
    snprintf(seed, sizeof seed, "%s", csv_cell("r.csv", 0, "seed"));
    snprintf(error, sizeof error, "%s", csv_cell("r.csv", 0, "max_abs_error"));
    snprintf(words, sizeof words, "The seed is %s;", seed);
    assert_int_equal(count_text(output, words), 2);
    snprintf(words, sizeof words, " --seed %s\n", seed);
    expect_text(output, words);

    expect_exit(1, "convrig verify " CASE "--seed %s --csv r.csv " ZOO "hidden-tf32", seed);
    assert_string_equal(csv_cell("r.csv", 0, "max_abs_error"), error);
    expect_exit(0, "convrig verify " CASE "--seed RANDOM --csv r.csv " ZOO "right-plain");
    assert_string_not_equal(csv_cell("r.csv", 0, "seed"), seed);
}

static void a_random_seed_cannot_be_shared(void **state)
{
    expect_text(expect_exit(2, "convrig verify smoke --seed random --shard 0/2"), "give a number");
    expect_text(expect_exit(2, "convrig verify smoke --seed random --resume --csv r.csv"),
                "give a number");
    expect_text(expect_exit(2, "convrig verify smoke --seed any"), "neither `random` nor");
}

static void fail_fast_stops_and_still_reports(void **state)
{
    static const char command[] = "convrig verify --fail-fast --csv r.csv --junit r.xml --case "
                                  "'{input: [-1, 3, 5, 5], filter: [4, 3, 3, 3], sweep: {batch: "
                                  "[1, 2, 3]}}' " ZOO "%s";
    expect_text(expect_exit(1, command, "first-image"), "Stopped at the first case that failed");
    assert_string_equal(csv_column("r.csv", "status"), "pass fail");
    expect_exit(0, "grep -q '<failure' r.xml");

    write_file("known.yaml", "- {case: '*', reason: listed}\n");
    expect_no_text(expect_exit(0, command, "first-image --known-failures known.yaml"), "Stopped");
    assert_string_equal(csv_column("r.csv", "status"), "pass fail fail");

    expect_exit(1, "convrig fuzz --fail-fast --cases 50 --csv r.csv " ZOO "no-bias");
    assert_int_equal(count_text(csv_column("r.csv", "status"), "fail"), 1);
}

static void trials_override_the_config(void **state)
{
    static const char command[] = "convrig verify --case '{input: [2, 7, 4, 5], filter: [3, 7, 2, "
                                  "2], trials: %s}' %s " ZOO "flat-path";
    expect_exit(1, command, "all", "");
    expect_exit(0, command, "all", "--trials few");
    expect_exit(0, command, "few", "");
    expect_exit(1, command, "few", "--trials all");
}

static void tensors_can_be_aligned_only_to_their_elements(void **state)
{
    static const char *const devices[] = {
        "", "CONVRIG_DEVICE_MODULE=$PLUGINS/host-device.so ZOO_ON_DEVICE=1"};
    static const char command[] = "%s convrig run " CASE "--dtype f32,f16 --rounds 6 " ZOO "%s";
    for (int i = 0; i < 2; i++) {
        expect_exit(0, command, devices[i], "right-needs-alignment");
        expect_exit(0, command, devices[i], "right-plain --align element");
        expect_text(expect_exit(1, command, devices[i], "right-needs-alignment --align element"),
                    " --align element\n");
        expect_text(expect_exit(1, command, devices[i], "writes-past-y --align element"),
                    "wrote past the end of y, at byte offset 1152 of 1152");
        expect_text(expect_exit(1, command, devices[i], "adds-before-y --align element"),
                    "wrote before the start of y");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(a_random_seed_is_printed_stored_and_repeatable),
        shell_test(a_random_seed_cannot_be_shared),
        shell_test(fail_fast_stops_and_still_reports),
        shell_test(trials_override_the_config),
        shell_test(tensors_can_be_aligned_only_to_their_elements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
