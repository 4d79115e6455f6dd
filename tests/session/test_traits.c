/* "Every failing case has ..." names what a known fault needs, and nothing else. */
#include "shell.h"

#define VERIFY "convrig verify --threads 2 --plugin $PLUGINS/branchy.so "
#define SAYS "every failing case has "
/* It has many traits that no fault needs. */
#define CROWDED(channels, filter)                                                                  \
    "--case '{input: [5, " channels ", 5, 7], filter: [3, " channels ", " filter "], pad: 1, "     \
    "stride: [2, 1], bias: true, activation: relu}' "
#define STRIDED "--case '{input: [1, 2, 5, 5], filter: [2, 2, 1, 1], stride: 2}' "

/* With --shrink for its longer limit, so that a busy machine cuts no search short. */
static void expect_traits(const char *cases, const char *backend, const char *words)
{
    expect_text(expect_exit(1, VERIFY "--shrink %s --backend %s", cases, backend), words);
}

static void only_what_the_fault_needs_is_named(void **state)
{
    static const char *const table[][2] = {
        {"nchw:strided", SAYS "a stride over 1; those rerun without that pass\n"},
        {"nhwc:channel-tail", SAYS "more than 32 input channels and input channels that are no "
                                   "multiple of 32; those rerun without any one of these pass\n"},
        {"nchw:width-tail", SAYS "output columns that are no multiple of 8;"},
        {"nchw:narrow", SAYS "fewer than 8 output columns;"},
        {"nhwc:batch", SAYS "more than 4 images;"},
        {"nhwc:long-sum", SAYS "more than 256 terms in a sum;"},
        {"nhwc:large", SAYS "more than 32768 multiply-adds;"},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        expect_traits(CROWDED("45", "3, 3"), table[i][0], table[i][1]);
    expect_traits(CROWDED("48", "1, 1"), "nhwc:aligned-1x1",
                  SAYS "a 1x1 filter, padding and a multiple of 16 input channels;");
}

static void a_coincidence_of_the_rows_is_not_named(void **state)
{
    write_file("cases.yaml", "cases:\n"
                             "  - {input: [1, 2, 5, 5], filter: [2, 2, 1, 1], stride: 2,\n"
                             "     activation: relu, sweep: {pad: [0, 1, 2]}}\n"
                             "  - {input: [1, 2, 5, 5], filter: [2, 2, 1, 1],\n"
                             "     sweep: {pad: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}}\n");
    expect_text(expect_exit(1, VERIFY "cases.yaml --backend nchw:strided"),
                SAYS "a stride over 1;");
    expect_no_text(expect_exit(1, VERIFY CROWDED("5", "3, 3") "--backend nchw:always"), SAYS);
}

static void a_refusal_is_no_pass(void **state)
{
    expect_no_text(expect_exit(1, VERIFY STRIDED "--backend nchw:only-strided"), SAYS);
}

static void a_fault_that_goes_away_names_nothing(void **state)
{
    expect_no_text(expect_exit(1, VERIFY STRIDED "--backend nchw:fades"), SAYS);
    expect_exit(0, "test $(wc -c <workers) -gt 5");
}

static void a_rerun_that_hangs_is_cut_short_and_is_no_pass(void **state)
{
    expect_no_text(
        expect_exit(1, "timeout 60 " VERIFY STRIDED "--timeout 1000 --backend nchw:hangs"), SAYS);
}

static void ctrl_c_ends_the_reruns(void **state)
{
    expect_text(expect_exit(130,
                            "set -m; " VERIFY STRIDED "--backend nchw:hangs & "
                            "until test -e hanging; do sleep 0.05; done; kill -INT $!; wait $!"),
                "failed 1 of the 1 case");
}

static void nothing_is_rerun_in_process(void **state)
{
    expect_no_text(expect_exit(1, VERIFY STRIDED "--in-process --backend nchw:strided"), SAYS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(only_what_the_fault_needs_is_named),
        shell_test(a_coincidence_of_the_rows_is_not_named),
        shell_test(a_refusal_is_no_pass),
        shell_test(a_fault_that_goes_away_names_nothing),
        shell_test(a_rerun_that_hangs_is_cut_short_and_is_no_pass),
        shell_test(ctrl_c_ends_the_reruns),
        shell_test(nothing_is_rerun_in_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
