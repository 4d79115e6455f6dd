/* cpu-im2col against the naive loops on seeded random shapes, and on each build of OpenBLAS. */
#include "shell.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static void agrees_with_the_naive_loops(void **state)
{
    expect_text(
        expect_exit(0, "convrig fuzz --cases 100 --seed 1 --reference naive --backend cpu-im2col "
                       "--backend cpu-im2col:isa=portable --backend cpu-im2col:pack=in-run"),
        "300 passed, 0 failed\n");
    expect_text(expect_exit(1, "convrig verify smoke --backend cpu-im2col:fast"),
                "unknown option 'fast'");
}

/* The first layer's sums pass 2^24, over several steps of sgemm. The last has groups that end in
 * the middle of a block of 32. */
static void takes_the_8_bit_types(void **state)
{
    expect_text(
        expect_exit(
            0, "convrig verify --backend cpu-im2col --threads 2 "
               "--case '{input: [1, 2100, 2, 2], filter: [3, 2100, 1, 1], dtype: u8, bias: true}' "
               "--case '{input: [1, 40, 3, 4], filter: [40, 1, 3, 3], groups: 40, pad: 1, "
               "dtype: e4m3, scale: true, residual: true, activation: gelu}' "
               "--case '{transposed: true, input: [2, 40, 2, 3, 3], filter: [40, 21, 1, 2, 3], "
               "groups: 2, stride: 2, dtype: s8, output_dtype: u8, scale: true, bias: true, "
               "residual: true, zero_point: {input: -7, output: 101}}'"),
        "3 passed, 0 failed\n");
}

/* A layer that lost this path would only be slower. */
static void gathers_depthwise_patches_only_to_pack_in_the_run(void **state)
{
    expect_exit(0, "convrig verify --backend cpu-im2col --backend cpu-im2col:pack=in-run "
                   "--csv r.csv --dtype f32 "
                   "--case '{input: [2, 40, 9, 9], filter: [40, 1, 3, 3], groups: 40, pad: 1}'");
    expect_text(csv_cell("r.csv", 0, "algorithm"), "depthwise");
    expect_no_text(csv_cell("r.csv", 0, "algorithm"), "sgemm");
    expect_text(csv_cell("r.csv", 1, "algorithm"), "depthwise, without sgemm");
}

/* Returns the setting that loads that one of Debian's builds. Skips the test if it is missing. */
static const char *use_build(const char *kind)
{
    static char setting[128];
    char pattern[64];
    glob_t found;
    snprintf(pattern, sizeof pattern, "/usr/lib/*/openblas-%s/libopenblas.so.0", kind);
    int missing = glob(pattern, 0, NULL, &found);
    globfree(&found);
    if (missing)
        skip_because("that build of OpenBLAS is not installed");
    snprintf(setting, sizeof setting, "LD_LIBRARY_PATH=$(dirname %s)", pattern);
    return setting;
}

/* Unlocked, the serial build spoils a product now and then, so the calls are many and short. */
static void check_build(const char *kind, const char *note)
{
    const char *build = use_build(kind);
    expect_exit(0,
                "%s convrig verify smoke --backend cpu-im2col --threads 2 --csv r.csv --dtype f32 "
                "--repeat 100 "
                "--case '{input: [4, 512, 24, 24], filter: [512, 8, 1, 1], groups: 64}'",
                build);
    expect_text(csv_cell("r.csv", 0, "algorithm"), note);
    expect_exit(0,
                "%s convrig verify --backend cpu-im2col --threads 256 --dtype f32 --trials few "
                "--case '{input: [1, 4096, 8, 8], filter: [4096, 16, 1, 1], groups: 256}'",
                build);
}

static void is_right_on_the_pthread_build(void **state)
{
    check_build("pthread", "pthread build");
}

static void is_right_on_the_openmp_build(void **state)
{
    check_build("openmp", "OpenMP build");
}

static void is_right_on_the_serial_build(void **state)
{
    check_build("serial", "serial build, so sgemm runs under a lock");
}

/* Preloaded, it poses as the OpenBLAS build that $CONFIG describes, and logs how many threads are
 * in sgemm. It holds the first callers for a second, so that they overlap even on one core. */
static const char caller_counter[] =
    "#define _GNU_SOURCE\n"
    "#include <dlfcn.h>\n"
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "#include <unistd.h>\n"
    "static _Atomic int callers, released;\n"
    "char *openblas_get_config(void) { return getenv(\"CONFIG\"); }\n"
    "void cblas_sgemm(int order, int ta, int tb, int m, int n, int k, float alpha, float *a,\n"
    "                 int lda, float *b, int ldb, float beta, float *c, int ldc)\n"
    "{\n"
    "    FILE *log = fopen(\"callers\", \"a\");\n"
    "    fprintf(log, \"%d\\n\", ++callers);\n"
    "    fclose(log);\n"
    "    if (!released)\n"
    "        sleep(1);\n"
    "    released = 1;\n"
    "    __typeof__(cblas_sgemm) *real =\n"
    "        dlsym(dlopen(\"libopenblas.so.0\", RTLD_NOW), \"cblas_sgemm\");\n"
    "    real(order, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);\n"
    "    callers--;\n"
    "}\n";

static long most_callers(const char *config, const char *direction)
{
    expect_exit(
        0,
        "rm -f callers && %s CONFIG='OpenBLAS 0.3.21 %s' LD_PRELOAD=$PWD/counter.so "
        "ASAN_OPTIONS=verify_asan_link_order=0 convrig verify --backend cpu-im2col --threads 128 "
        "--csv r.csv --dtype f32 --direction %s "
        "--case '{input: [1, 2048, 4, 4], filter: [2048, 16, 1, 1], groups: 128}'",
        use_build("pthread"), config, direction);
    return strtol(expect_exit(0, "sort -n callers | tail -n 1"), NULL, 10);
}

static void as_many_threads_are_in_sgemm_as_openblas_allows(void **state)
{
    write_file("counter.c", caller_counter);
    expect_exit(0, "cc -shared -fPIC counter.c -o counter.so -ldl");
    assert_int_equal(most_callers("MAX_THREADS=64", "forward"), 64);
    expect_text(csv_cell("r.csv", 0, "algorithm"), "so sgemm runs on 64 threads at a time");
    assert_int_equal(most_callers("MAX_THREADS=32", "backward_data"), 32);
    assert_int_equal(most_callers("MAX_THREADS=8", "backward_weights"), 42);
    assert_int_equal(most_callers("SINGLE_THREADED", "forward"), 1);
}

/* A preloaded library names OpenBLAS's kernels, so both ways of calling sgemm run on any processor.
 * The layer has several steps of terms and of rows, and its filters end in two narrow panels. */
static void is_right_with_and_without_small_matrix_kernels(void **state)
{
    write_file("core.c", "#include <stdlib.h>\n"
                         "char *openblas_get_corename(void) { return getenv(\"CORE\"); }\n");
    expect_exit(0, "cc -shared -fPIC core.c -o core.so");
    for (const char *const *core = (const char *[]){"SkylakeX", "Haswell", NULL}; *core; core++) {
        expect_exit(0,
                    "CORE=%s LD_PRELOAD=$PWD/core.so ASAN_OPTIONS=verify_asan_link_order=0 "
                    "convrig verify --backend cpu-im2col --csv r.csv --dtype f32 --trials few "
                    "--direction forward,backward_data "
                    "--case '{input: [2, 70, 13, 13], filter: [150, 70, 3, 3], pad: 1}'",
                    *core);
        expect_text(csv_cell("r.csv", 0, "algorithm"), *core);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(agrees_with_the_naive_loops),
        shell_test(takes_the_8_bit_types),
        shell_test(gathers_depthwise_patches_only_to_pack_in_the_run),
        shell_test(is_right_on_the_pthread_build),
        shell_test(is_right_on_the_openmp_build),
        shell_test(is_right_on_the_serial_build),
        shell_test(as_many_threads_are_in_sgemm_as_openblas_allows),
        shell_test(is_right_with_and_without_small_matrix_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
