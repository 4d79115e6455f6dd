/* `keep`, and the libraries that each side of a comparison loads. */
#include "paced.h"

#define RUN PACED "convrig run c.yaml --filter a --plugin p.so --rounds 6 --csv r.csv "
#define KEEP PACED "convrig keep --plugin p.so --out "
#define COST_FROM_LIBRARY "'-DCOST=library_cost()' "

static void build_library(const char *folder, int cost)
{
    expect_exit(0,
                "mkdir -p %s; echo 'int library_cost(void) { return %d; }' |"
                "cc -shared -fPIC -xc - -o %s/libcost.so",
                folder, cost, folder);
}

static void a_kept_plugin_keeps_its_library_however_it_was_linked(void **state)
{
    static const char *const ways[] = {
        COST_FROM_LIBRARY "-Llib -lcost -Wl,-rpath,$PWD/lib",
        COST_FROM_LIBRARY "-Llib -lcost -Wl,--disable-new-dtags,-rpath,$PWD/lib",
        COST_FROM_LIBRARY "$PWD/lib/libcost.so",
    };
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        build_library("lib", 1000);
        build_paced("p.so", ways[i]);
        expect_exit(0, KEEP "first/ && rm -rf 'moved away' && mv first 'moved away'");
        expect_text(expect_exit(0, RUN "--baseline 'moved away'"), "are the same code");
        build_library("lib", 2000);
        expect_text(expect_exit(3, RUN "--baseline 'moved away'"),
                    "/moved away/plug-ins/1-paced/lib/libcost.so");
    }
}

static void a_plain_copy_that_loads_todays_library_is_pointed_out(void **state)
{
    build_library("lib", 2000);
    build_paced("p.so", COST_FROM_LIBRARY "-Llib -lcost -Wl,-rpath,$PWD/lib");
    expect_text(expect_exit(0, "cp p.so old.so; " RUN "--baseline old.so"),
                "libcost.so, so a change in it is not seen");

    build_library("before", 1000);
    expect_exit(3, RUN "--baseline old.so --baseline-env LD_LIBRARY_PATH=$PWD/before");
    expect_exit(3, RUN "--baseline-env LD_LIBRARY_PATH=$PWD/before");
    expect_exit(3,
                KEEP "kept && " RUN "--baseline kept --baseline-env LD_LIBRARY_PATH=$PWD/before");
}

static void the_parts_that_a_library_loads_late_are_kept(void **state)
{
    build_library("lib", 1000);
    expect_exit(0, "cd lib; mv libcost.so libcost.so.9; cp libcost.so.9 libcost_ops.so.9;"
                   "cp libcost.so.9 libcostly.so.9");
    build_paced("p.so", COST_FROM_LIBRARY "-Llib -l:libcost.so.9 -Wl,-rpath,$PWD/lib");
    expect_exit(0, KEEP "kept");
    const char *kept = expect_exit(0, "ls kept/plug-ins/*/lib");
    expect_text(kept, "libcost_ops.so.9");
    expect_no_text(kept, "libcostly");
    expect_no_text(kept, "libc.so");
}

/* The threshold is out of reach, so no time decides anything. */
static void built_in_backends_come_from_an_install_or_a_kept_copy(void **state)
{
    build_paced("p.so", "");
#define BUILT_IN                                                                                   \
    "convrig run c.yaml --filter a --backend cpu-im2col --threshold 1e9 --rounds 6 --csv r.csv "
    expect_exit(0, "convrig keep --backend cpu-im2col --out kept && " BUILT_IN "--baseline kept");
    expect_text(csv_cell("r.csv", 0, "baseline_loaded"),
                "/kept/built-in/cpu-im2col/lib/libopenblas");
    expect_text(expect_exit(0, BUILT_IN "--baseline $BUILD"), "are the same code");
    expect_text(
        expect_exit(4, "echo >kept/built-in/cpu-im2col/module.so; " BUILT_IN "--baseline kept"),
        "cannot load the baseline");
}

static void keep_replaces_only_a_baseline_and_only_with_a_whole_one(void **state)
{
    build_paced("p.so", "");
    expect_text(expect_exit(2, KEEP "."), "is not a kept baseline");
    expect_exit(0, KEEP "kept --label one && " KEEP "kept --label two");
    expect_text(
        expect_exit(4, "export PACED_UNAVAILABLE=1; " KEEP "kept --backend paced --label three"),
        "paced is unavailable");
    expect_exit(0, "grep -x 'label: two' kept/convrig-baseline.txt && ! ls -d kept.*");
    expect_text(expect_exit(2, "touch kept/notes; " KEEP "kept"), "would lose notes");
    expect_text(expect_exit(2, "echo format: 2 >kept/convrig-baseline.txt; " RUN "--baseline kept"),
                "newer than this convrig's");
}

/* Written out by hand, so that a change to `keep` cannot take the format with it. */
static void a_folder_of_format_1_opens(void **state)
{
    build_library("kept/plug-ins/1-paced/lib", 500);
    build_paced("kept/plug-ins/1-paced/module.so",
                COST_FROM_LIBRARY "-Lkept/plug-ins/1-paced/lib -lcost");
    write_file("kept/convrig-baseline.txt", "format: 1\n");
    build_paced("p.so", "");
    expect_exit(3, RUN "--baseline kept");
    assert_string_equal(csv_cell("r.csv", 0, "baseline_us"), "500");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(a_kept_plugin_keeps_its_library_however_it_was_linked),
        shell_test(a_plain_copy_that_loads_todays_library_is_pointed_out),
        shell_test(the_parts_that_a_library_loads_late_are_kept),
        shell_test(built_in_backends_come_from_an_install_or_a_kept_copy),
        shell_test(keep_replaces_only_a_baseline_and_only_with_a_whole_one),
        shell_test(a_folder_of_format_1_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
