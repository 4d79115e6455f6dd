/* scripts/nightly.sh over several nights, on the virtual clock. */
#include "paced.h"

#define SCRIPT "$SOURCE/scripts/nightly.sh --convrig convrig --dir 'my nights' c.yaml "
#define NIGHT PACED SCRIPT "--filter=a --rounds 6 --plugin p.so "

static void expect_nights(const char *count)
{
    assert_string_equal(expect_exit(0, "ls -A 'my nights/runs' | wc -l | tr -d '\\n'"), count);
}

static void small_losses_add_up_until_they_are_accepted(void **state)
{
    build_paced("p.so", "");
    expect_text(expect_exit(0, NIGHT "--label first"), "is now the baseline");
    build_paced("p.so", "-DCOST=1020");
    expect_exit(0, NIGHT);
    build_paced("p.so", "-DCOST=1040");
    expect_text(expect_exit(3, NIGHT "--label '<the slow one>'"), "again with --accept");
    expect_exit(0, "cd 'my nights'; grep -q slower summary.md junit.xml && grep -q 'the slow one' "
                   "report.html");
    expect_exit(0, "touch 'my nights/baselines/mine.so'; " NIGHT "--accept");
    expect_exit(0, NIGHT);
    expect_nights("5");
    expect_exit(0,
                "grep -x 'label: first' 'my nights/baselines/baseline-00001/convrig-baseline.txt'");
    expect_exit(0, NIGHT "--accept");
    assert_string_equal(expect_exit(0, "ls 'my nights/baselines'"),
                        "baseline-00002\nbaseline-00003\nmine.so\n");
}

static void a_wrong_or_unavailable_build_never_passes_or_becomes_the_baseline(void **state)
{
    build_paced("p.so", "-DWRONG=2");
    expect_text(expect_exit(1, NIGHT), "has not become the baseline");
    expect_exit(0, "rmdir 'my nights/baselines'");
    build_paced("p.so", "");
    expect_exit(0, NIGHT "--label good");
    expect_exit(4, "export PACED_UNAVAILABLE=1; " NIGHT "--backend cpu-im2col");
    expect_exit(4, "export PACED_UNAVAILABLE=1; " NIGHT "--accept");
    build_paced("p.so", "-DWRONG=2");
    expect_exit(1, NIGHT "--accept");
    expect_exit(0, "grep -x 'label: good' 'my nights'/baselines/*/convrig-baseline.txt");
    expect_text(expect_exit(2, SCRIPT), "name what to run");
    expect_text(expect_exit(2, NIGHT "--nonsense"), "unknown option");
    expect_nights("4");
    expect_exit(0, "! test -e 'my nights/summary.md'");
}

static void a_second_run_is_locked_out_and_a_killed_one_damages_nothing(void **state)
{
    build_paced("p.so", "-DHANGS=2");
    expect_exit(0, NIGHT "--label good && cp 'my nights/report.html' before");
#define HANGING                                                                                    \
    "rm -f hanging; touch hang; set -m; " NIGHT                                                    \
    "--accept & until [ -e hanging ]; do sleep 0.02; done; "
    const char *output = expect_exit(4, HANGING NIGHT "; echo code $?; kill $!; wait $!");
    expect_text(output, "another run is using");
    expect_text(output, "code 4");
    expect_exit(137, HANGING "kill -KILL -$!; wait $!");
    expect_nights("1");
    expect_exit(0, "cd 'my nights'; cmp report.html ../before && flock -w 60 lock grep -x 'label: "
                   "good' baselines/*/*.txt");
    expect_exit(0, NIGHT);
    assert_string_equal(expect_exit(0, "ls 'my nights/baselines' | wc -l"), "1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(small_losses_add_up_until_they_are_accepted),
        shell_test(a_wrong_or_unavailable_build_never_passes_or_becomes_the_baseline),
        shell_test(a_second_run_is_locked_out_and_a_killed_one_damages_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
