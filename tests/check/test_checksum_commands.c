/* --reference checksum in each command, on cases large enough that it is used. */
#include "shell.h"

#include <stdlib.h>
#include <string.h>

#define LARGE "--threads 1 --case '{input: [8, 16, 64, 64], filter: [17, 16, 1, 1], bias: true}' "
#define SMALL "--case '{input: [8, 16, 4, 4], filter: [17, 16, 1, 1]}' "
#define CHECKSUM "--reference checksum "
#define SAYS "judged by checksums"

static void rows_say_where_they_were_used(void **state)
{
    const char *verify = "convrig verify " LARGE SMALL "--backend cpu-direct --backend cpu-im2col";
    expect_text(expect_exit(0, "%s " CHECKSUM "--csv summed.csv", verify), "by checksums");
    assert_string_equal(csv_cell("summed.csv", 0, "detail"), SAYS);
    assert_string_equal(csv_cell("summed.csv", 1, "detail"), SAYS);
    assert_string_equal(csv_cell("summed.csv", 2, "detail"), "");
    assert_true(csv_number("summed.csv", 0, "reference_us") > 0);
    assert_true(csv_number("summed.csv", 0, "error_ratio") > 0);

    expect_no_text(expect_exit(0, "%s --csv full.csv && cat full.csv", verify), "by checksums");
    expect_exit(2, "%s --csv summed.csv --resume", verify);
}

static void run_times_what_they_pass(void **state)
{
    expect_exit(0, "convrig run " LARGE CHECKSUM "--backend cpu-direct --csv a.csv");
    assert_string_equal(csv_cell("a.csv", 0, "detail"), SAYS);
    assert_true(csv_number("a.csv", 0, "median_us") > 0);
}

static void failures_are_explained_as_without_them(void **state)
{
    const char *verify = "convrig verify " LARGE "--plugin $PLUGINS/zoo.so --backend last-column "
                         "--backend dirty-pad-lane --backend hidden-tf32";
    expect_exit(1, "%s --csv full.csv", verify);
    expect_exit(1, "%s " CHECKSUM "--backend cpu-direct --csv summed.csv", verify);
    assert_string_equal(csv_column("summed.csv", "status"), "fail fail fail pass");
    for (int row = 0; row < 3; row++) {
        char *in_full = strdup(csv_cell("full.csv", row, "detail"));
        assert_string_equal(csv_cell("summed.csv", row, "detail"), in_full);
        free(in_full);
    }
}

static void export_ignores_them_and_check_uses_them(void **state)
{
    expect_exit(0, "convrig export " LARGE "--out full && convrig export " LARGE CHECKSUM
                   "--out summed && diff -r full summed");
    expect_exit(0, "rm -r summed/*.real && cd summed/*.exact && cp expected.npy y.npy");
    expect_exit(0, "convrig check summed " CHECKSUM "--csv a.csv");
    assert_string_equal(csv_cell("a.csv", 0, "detail"), SAYS);

    /* With another seed, the same tensors count as the user's own. */
    expect_exit(0, "cp -r summed own && sed -i 's/seed: 2019/seed: 1/' own/*/case.yaml");
    expect_no_text(expect_exit(0, "convrig check own " CHECKSUM "--csv b.csv && cat b.csv"), SAYS);

    expect_exit(0, "cd summed/*.exact && truncate -s -4096 y.npy && truncate -s +4096 y.npy");
    expect_text(expect_exit(1, "convrig check summed " CHECKSUM), "logic: zero");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(rows_say_where_they_were_used),
        shell_test(run_times_what_they_pass),
        shell_test(failures_are_explained_as_without_them),
        shell_test(export_ignores_them_and_check_uses_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
