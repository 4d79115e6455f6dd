/* No command costs the user rows that another has written. */
#include "paced.h"

#define VERIFY PACED "convrig verify c.yaml --plugin p.so --csv r.csv "
#define UNTIL_IT_HANGS                                                                             \
    "touch hang; " VERIFY "%s >/dev/null & until [ -e hanging ]; do sleep 0.02; done; "

static void other_writes_leave_an_interrupted_runs_rows(void **state)
{
    build_paced("p.so", "-DHANGS=4");
    expect_exit(0, VERIFY "&& cp r.csv old.csv && " VERIFY "--shard 0/1 && cp r.csv shard.csv");
    expect_exit(137, UNTIL_IT_HANGS "kill -KILL $!; wait $!", "--label first");
    expect_exit(0, "cp r.csv.partial saved && convrig merge shard.csv --csv r.csv && "
                   "convrig report old.csv --markdown r.csv && convrig plan c.yaml --csv r.csv");
    expect_exit(4, "convrig compare old.csv shard.csv --csv r.csv"); /* nothing was timed */
    expect_exit(0, "cmp saved r.csv.partial");
    expect_text(expect_exit(0, VERIFY "--label second --resume"), "r.csv.partial, which has 2");
    assert_string_equal(csv_column("r.csv", "label"), "first first second");
}

static void a_comparison_is_not_taken_for_a_run_to_resume(void **state)
{
    build_paced("p.so", "");
    expect_exit(
        0, PACED
        "run() { convrig run c.yaml --plugin p.so --rounds 6 \"$@\"; };"
        "run --csv old.csv && head -n 2 old.csv >r.csv.partial && touch -d '1 hour ago' "
        "r.csv.partial &&"
        "convrig compare old.csv old.csv --csv r.csv && run --csv r.csv --resume --label second");
    assert_string_equal(csv_column("r.csv", "label"), " second second");
}

static void a_replaced_file_keeps_its_mode(void **state)
{
    build_paced("p.so", "");
    expect_exit(0, VERIFY "--shard 0/1 && cp r.csv shard.csv && touch r.html r.json && mkdir kept");
    static const char *const modes[] = {"600", "664"};
    for (int i = 0; i < 2; i++) {
        expect_exit(0,
                    "umask 022; chmod %s r.*; chmod 700 kept; " VERIFY
                    "--html r.html --json r.json && " VERIFY "--resume && "
                    "convrig merge shard.csv --csv r.csv && convrig keep --plugin p.so --out kept",
                    modes[i]);
        assert_int_equal(count_text(expect_exit(0, "stat -c %%a r.*"), modes[i]), 3);
        assert_string_equal(expect_exit(0, "stat -c %%a kept"), "700\n");
    }
}

static void links_and_standard_streams_are_written_through(void **state)
{
    build_paced("p.so", "");
    expect_exit(0,
                PACED "ln -s /proc/self/fd/2 errors && mkdir sub && ln -s later.xml sub/link && "
                      "{ echo before >&2; for option in --junit --junit --csv; do convrig verify "
                      "c.yaml --plugin p.so $option errors; done; } 2>log &&"
                      "convrig verify c.yaml --plugin p.so --junit sub/link && [ -L errors -a -L "
                      "sub/link -a -s sub/later.xml ]");
    const char *log = expect_exit(0, "cat log");
    assert_true(count_text(log, "before") == 1 && count_text(log, "<?xml") == 2 &&
                count_text(log, "run_id") == 1);
}

static void a_link_to_a_new_csv_shares_its_lock(void **state)
{
    build_paced("p.so", "-DHANGS=4");
    expect_text(expect_exit(4,
                            "ln -s real.csv r.csv; " UNTIL_IT_HANGS VERIFY
                            "; code=$?; kill -KILL $!; exit $code",
                            ""),
                "another convrig is writing");
}

static void a_csv_has_one_writer_at_a_time(void **state)
{
    build_paced("p.so", "-DHANGS=4");
    expect_exit(0, VERIFY "--shard 0/1 && mv r.csv shard.csv && ln -s r.csv link.csv");
    const char *said =
        expect_exit(0,
                    UNTIL_IT_HANGS "for other in 'verify c.yaml --plugin p.so' 'verify c.yaml "
                                   "--plugin p.so --resume' 'merge shard.csv' 'plan c.yaml'; do"
                                   "  for name in r.csv ./link.csv; do convrig $other --csv $name; "
                                   "[ $? = 4 ] || echo accepted; done;"
                                   "done; kill -KILL $!; wait $! || true",
                    "--label first");
    assert_int_equal(count_text(said, "another convrig is writing"), 8);
    expect_no_text(said, "accepted");
    assert_string_equal(csv_column("r.csv", "label"), "first first");
    expect_exit(0, VERIFY "--resume && ! ls .convrig-*");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(other_writes_leave_an_interrupted_runs_rows),
        shell_test(a_comparison_is_not_taken_for_a_run_to_resume),
        shell_test(a_replaced_file_keeps_its_mode),
        shell_test(links_and_standard_streams_are_written_through),
        shell_test(a_link_to_a_new_csv_shares_its_lock),
        shell_test(a_csv_has_one_writer_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
