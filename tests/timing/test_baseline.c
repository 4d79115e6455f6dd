/* run --baseline and --known-failures, on the virtual clock. */
#include "paced.h"

#include <math.h>

#define AGAINST_OLD PACED "convrig run c.yaml --plugin new.so --baseline old.so --csv r.csv "

static void expect_near(double value, double wanted)
{
    assert_true(fabs(value - wanted) <= 1e-4 * wanted);
}

static void a_change_past_the_threshold_is_a_verdict(void **state)
{
    build_paced("old.so", "");
    build_paced("new.so", "-DCOST=1050");
    const char *output = expect_exit(3, AGAINST_OLD "--filter a --junit j.xml --markdown m.md");
    expect_text(output, "slower: a, f32: +5.0% in time");
    expect_no_text(output, "same code");
    assert_string_equal(csv_column("r.csv", "verdict"), "slower");
    expect_near(csv_number("r.csv", 0, "baseline_ratio"), 1.05);
    expect_near(csv_number("r.csv", 0, "baseline_low"), 1.05);
    expect_near(csv_number("r.csv", 0, "baseline_us"), 1000);
    expect_near(csv_number("r.csv", 0, "median_us"), 1050);
    expect_exit(0, "grep -q '<failure' j.xml && grep -q slower m.md");

    expect_exit(0, AGAINST_OLD "--filter a --threshold 6%%");
    assert_string_equal(csv_column("r.csv", "verdict"), "same");
    expect_exit(3, AGAINST_OLD "--filter a --budget 1e-9");
    expect_text(expect_exit(0, AGAINST_OLD "--filter a --budget 1e-9 --threshold 6"),
                "unsure: a, f32: +5.0%");
    assert_string_equal(csv_column("r.csv", "verdict"), "unsure");
    expect_exit(0, PACED
                "convrig run c.yaml --filter a --plugin old.so --baseline new.so --csv r.csv");
    assert_string_equal(csv_column("r.csv", "verdict"), "faster");
}

static void a_copy_is_the_same_code_and_is_timed_once(void **state)
{
    build_paced("old.so", "-g");
    const char *output = expect_exit(0, "strip -o new.so old.so; " AGAINST_OLD "--filter a");
    expect_text(output, "are the same code");
    expect_text(csv_cell("r.csv", 0, "loaded"), "/new.so h");
    expect_text(csv_cell("r.csv", 0, "baseline_loaded"), "/old.so h");
    assert_string_equal(csv_column("r.csv", "verdict"), "same");
    assert_string_equal(csv_column("r.csv", "median_us"), "1000");
    assert_string_equal(csv_column("r.csv", "baseline_rounds"), "");
    expect_exit(0, AGAINST_OLD "--filter a --time-identical");
    assert_true(csv_number("r.csv", 0, "baseline_rounds") > 0);
}

static void the_same_bytes_are_timed_where_something_else_differs(void **state)
{
    build_paced("old.so", "'-DCOST=(getenv(\"OLD\") ? 500 : 1000)'");
    expect_exit(3, "cp old.so new.so; " AGAINST_OLD "--filter a --baseline-env OLD=1");

    /* Only case b loads the library that lies beside the plug-in. It goes by the whole path, since
     * a sanitizer's dlopen ignores its caller's run path. */
    write_file("late.c", "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <string.h>\n"
                         "int library_cost(void) { static Dl_info self; char path[4096];"
                         "dladdr(&self, &self); strcpy(path, self.dli_fname);"
                         "strcpy(strrchr(path, '/'), \"/liblate.so\");"
                         "return *(int *)dlsym(dlopen(path, RTLD_NOW), \"cost\"); }");
    build_paced("p.so", "late.c '-DCOST=(call->problem->n == 3 ? library_cost() : 1000)' -ldl");
    expect_exit(0,
                "for cost in 1000 2000; do mkdir $cost; cp p.so $cost; echo \"int cost = $cost;\""
                "| cc -shared -fPIC -xc - -o $cost/liblate.so; done");
    expect_exit(3, PACED "convrig run c.yaml --exclude c --plugin 2000/p.so --baseline 1000/p.so "
                         "--csv r.csv");
    assert_string_equal(csv_column("r.csv", "verdict"), "same slower");
    assert_string_equal(csv_column("r.csv", "baseline_us"), " 1000");
}

static void cases_that_one_side_lacks_are_new_or_lost(void **state)
{
    build_paced("old.so", "-DREFUSED=2 -DWRONG=4");
    build_paced("new.so", "-DREFUSED=3");
    expect_text(expect_exit(3, AGAINST_OLD), "lost: b, f32");
    assert_string_equal(csv_column("r.csv", "verdict"), "new lost new");
    assert_string_equal(csv_column("r.csv", "baseline_ratio"), "  ");
    expect_text(csv_cell("r.csv", 2, "detail"), "the baseline's status is fail");

    build_paced("new.so", "-DNAME='\"renamed\"'");
    expect_text(expect_exit(3, AGAINST_OLD "--filter b"), "only the baseline has it");
    assert_string_equal(csv_column("r.csv", "verdict"), "new lost");
    expect_exit(3, AGAINST_OLD "--filter b --backend cpu-im2col --all-plugins");
    expect_text(expect_exit(4, AGAINST_OLD "--filter b --backend renamed"),
                "compared with nothing");
}

static void a_wrong_kernel_is_never_timed(void **state)
{
    build_paced("old.so", "");
    build_paced("new.so", "-DCOST=2000 -DWRONG=3");
    expect_exit(1, AGAINST_OLD "--exclude c");
    assert_string_equal(csv_column("r.csv", "verdict"), "slower ");
    assert_string_equal(csv_column("r.csv", "median_us"), "2000 ");
}

static void a_baseline_that_cannot_run_leaves_the_job_undone(void **state)
{
    build_paced("old.so", "");
    build_paced("new.so", "");
    expect_text(expect_exit(4, AGAINST_OLD "--filter a --baseline-env PACED_UNAVAILABLE=1"),
                "paced could not be compared");
    assert_string_equal(csv_column("r.csv", "verdict"), "unsure");
    build_paced("old.so", "'-DCOST=(abort(), 0)'");
    expect_text(expect_exit(4, AGAINST_OLD "--filter a"), "1 case that its baseline fails");
}

static void bad_baselines_are_named(void **state)
{
    build_paced("new.so", "");
    expect_text(expect_exit(2, AGAINST_OLD), "cannot load the baseline old.so: No such file");
    expect_text(expect_exit(2, "mkdir old.so; " AGAINST_OLD), "holds no backend");
    expect_text(expect_exit(2, AGAINST_OLD "--json new.so"), "would overwrite the plug-in");
    expect_text(expect_exit(2, "convrig run smoke --baseline r.csv"), "`convrig compare` takes");
    expect_text(expect_exit(2, "convrig run smoke --baseline-env X"), "is not NAME=VALUE");
    expect_text(expect_exit(2, "convrig run smoke --threshold 5"), "go with --baseline");
    expect_text(expect_exit(2, "convrig run smoke --baseline . --threshold -1"), "percentage");
}

static void known_failures_do_not_set_the_exit_code(void **state)
{
    build_paced("new.so", "-DWRONG=3");
#define KNOWN PACED "convrig verify c.yaml --plugin new.so --known-failures k.yaml --csv r.csv "
    write_file("k.yaml", "- {case: '[bc]', backend: paced, dtype: [f32, f16], reason: =old fault}");
    const char *output = expect_exit(0, KNOWN "--backend paced:variant");
    expect_text(output, "2 passed, 0 failed, 1 known failure");
    expect_text(output, "passes 1 case that --known-failures lists:\n  c, f32 (=old fault)");
    assert_string_equal(csv_column("r.csv", "status"), "pass fail pass");
    assert_string_equal(csv_column("r.csv", "known"), " '=old fault '=old fault");

    write_file("k.yaml", "- {case: b, backend: other, reason: r}\n- {case: a, reason: r}\n"
                         "- {case: b, dtype: f16, reason: r}\n"
                         "- {case: b, direction: backward_data, reason: r}\n");
    expect_exit(1, KNOWN);
    write_file("k.yaml", "# none today\n");
    expect_exit(1, KNOWN);
    write_file("k.yaml", "- {case: a, reason: r}\n- {case: b}\n");
    expect_text(expect_exit(2, KNOWN), "k.yaml:2:3: a known failure needs a `reason`");
    expect_text(expect_exit(2, KNOWN "--junit k.yaml"), "would overwrite the known failures");
}

static void the_roofline_columns_agree_with_the_time(void **state)
{
    build_paced("new.so", "");
    expect_exit(0, PACED "convrig run c.yaml --filter a --plugin new.so --csv r.csv");
    double intensity = 2.0 * 2 * 2 * 2 * 2 * 2 * 9 / (4 * (64 + 36 + 16));
    double roof = fmin(csv_number("r.csv", 0, "peak_gflops"),
                       intensity * csv_number("r.csv", 0, "peak_gbps"));
    expect_near(csv_number("r.csv", 0, "intensity"), intensity);
    expect_near(csv_number("r.csv", 0, "roofline_share"), 576 / 1e-3 / 1e9 / roof);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(a_change_past_the_threshold_is_a_verdict),
        shell_test(a_copy_is_the_same_code_and_is_timed_once),
        shell_test(the_same_bytes_are_timed_where_something_else_differs),
        shell_test(cases_that_one_side_lacks_are_new_or_lost),
        shell_test(a_wrong_kernel_is_never_timed),
        shell_test(a_baseline_that_cannot_run_leaves_the_job_undone),
        shell_test(bad_baselines_are_named),
        shell_test(known_failures_do_not_set_the_exit_code),
        shell_test(the_roofline_columns_agree_with_the_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
