#include "paced.h"

#define VERIFY PACED "convrig verify c.yaml --plugin p.so --csv r.csv "

/* The kernel hangs on c, the last case. */
static void kill_at_the_last_case(const char *command)
{
    expect_exit(137,
                "rm -f hanging; touch hang; %s &\n"
                "until [ -e hanging ]; do sleep 0.02; done; kill -KILL $!; wait $!",
                command);
}

static void finished_cases_are_kept_and_still_count(void **state)
{
    build_paced("p.so", "-DHANGS=4 -DWRONG=2");
    kill_at_the_last_case(VERIFY "--label first --resume");
    const char *output = expect_exit(1, VERIFY "--label second --resume --junit j.xml");
    expect_text(output, "Resuming r.csv, which has 2 of the 3 rows");
    expect_text(output, "2 passed, 1 failed");
    assert_string_equal(csv_column("r.csv", "label"), "first first second");
    assert_string_equal(expect_exit(0, "cut -d, -f2 r.csv | sed -n '2p;$p' | uniq | wc -l"), "1\n");
    assert_int_equal(count_text(expect_exit(0, "cat j.xml"), "<testcase"), 3);
    expect_exit(0, "cp r.csv whole; " VERIFY "--resume; [ $? = 1 ] && cmp r.csv whole");

    write_file("k.yaml", "- {case: a, reason: old}");
    expect_exit(0, VERIFY "--resume --known-failures k.yaml");
    assert_string_equal(csv_column("r.csv", "known"), "old  ");
    expect_exit(1, VERIFY "--resume");
}

static void a_partial_file_goes_on_to_replace_the_earlier_one(void **state)
{
    build_paced("p.so", "-DHANGS=4");
    expect_exit(0, VERIFY "--label earlier --seed 1");
    kill_at_the_last_case(VERIFY "--label first");
    kill_at_the_last_case(VERIFY "--label again --resume");
    assert_string_equal(csv_column("r.csv", "label"), "earlier earlier earlier");
    expect_exit(0, VERIFY "--label second --resume && ! ls r.csv.*");
    assert_string_equal(csv_column("r.csv", "label"), "first first second");
}

static void a_cut_off_row_and_its_case_run_again(void **state)
{
    build_paced("p.so", "");
#define TWO VERIFY "--backend paced --backend paced:two "
    expect_exit(0, TWO "--label first && truncate -s -30 r.csv");
    expect_text(expect_exit(0, TWO "--label second --resume"), "cut off");
    assert_string_equal(csv_column("r.csv", "label"), "first first first first second second");
}

static void a_file_from_a_spreadsheet_keeps_its_own_columns(void **state)
{
    build_paced("p.so", "");
    expect_exit(0, VERIFY "--csv-style excel-semicolon --label first &&"
                          "sed -i -e '3d' -e '1s/\\r/;mine\\r/' -e '2,$s/\\r/;note\\r/' r.csv");
    expect_exit(0, VERIFY "--label second --resume");
    assert_string_equal(csv_column("r.csv", "case"), "a c b");
    assert_string_equal(csv_column("r.csv", "mine"), "note note ");
}

static void a_stored_slowdown_still_sets_the_exit_code(void **state)
{
    build_paced("old.so", "");
    build_paced("p.so", "'-DCOST=(call->problem->n == 2 ? 2000 : 1000)' -DHANGS=4");
#define RUN PACED "convrig run c.yaml --plugin p.so --baseline old.so --rounds 6 --csv r.csv "
    kill_at_the_last_case(RUN);
    expect_text(expect_exit(3, RUN "--resume"), "slower: a, f32: +100.0% in time");
    assert_string_equal(csv_column("r.csv", "verdict"), "slower same same");
}

static void another_runs_file_is_left_alone(void **state)
{
    build_paced("p.so", "");
    expect_exit(0, VERIFY "--threads 1 && cp r.csv before");
    expect_text(expect_exit(2, VERIFY "--resume --threads 1 --seed 7"), "are not this run's");
    expect_text(expect_exit(2, VERIFY "--resume --threads 1 --exclude b"), "are not this run's");
    expect_text(expect_exit(2, VERIFY "--resume --threads 1 --shard 0/2"), "its --shard");
    expect_text(expect_exit(2, VERIFY "--resume --threads 2"), "its thread count is 1");
    build_paced("p.so", "-DCOST=7");
    expect_text(expect_exit(2, VERIFY "--resume --threads 1"), "paced has been rebuilt");
    expect_exit(0, "cmp r.csv before");
    expect_exit(4, "convrig verify c.yaml --filter a --exec 'exit 77 # {dir}' --csv e.csv");
    expect_exit(2, "convrig verify c.yaml --filter a --exec 'false {dir}' --csv e.csv --resume");
    expect_text(expect_exit(2, "convrig verify smoke --resume"), "needs the --csv");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(finished_cases_are_kept_and_still_count),
        shell_test(a_partial_file_goes_on_to_replace_the_earlier_one),
        shell_test(a_cut_off_row_and_its_case_run_again),
        shell_test(a_file_from_a_spreadsheet_keeps_its_own_columns),
        shell_test(a_stored_slowdown_still_sets_the_exit_code),
        shell_test(another_runs_file_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
