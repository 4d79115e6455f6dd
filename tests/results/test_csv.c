/* The CSV keeps users' text as text, and finished rows through Ctrl-C and a full disk. */
#include "shell.h"

#define THREE_CASES                                                                                \
    "--case '{input: [-1, 2, 4, 4], filter: [2, 2, 3, 3], sweep: {batch: [2, 3, 4]}}' "
#define UNRULY "--plugin $PLUGINS/unruly.so "

static void names_stay_text(void **state)
{
    write_file(
        "n.yaml",
        "name: '@suite'\n"
        "defaults: {input: [3, 1, 1, 1], filter: [1, 1, 1, 1]}\n"
        "cases: [{name: '=1+1'}, {name: \"'a\"}, {name: \"a,\\\"b\\\"\\nc\"}, {name: 卷积%s},\n"
        "        {name: \"\\e[2J\"}]\n");
    const char *output =
        expect_exit(0, "convrig verify n.yaml " UNRULY
                       "--backend unruly:unterminated-note --label=-x --csv r.csv");
    expect_text(output, "\\x1b[2J");
    expect_text(output, "\n卷积%s ");
    assert_string_equal(csv_column("r.csv", "case"), "'=1+1 ''a a,\"b\"\nc 卷积%s \033[2J");
    assert_string_equal(csv_cell("r.csv", 0, "suite"), "'@suite");
    assert_string_equal(csv_cell("r.csv", 0, "label"), "'-x");
    expect_exit(0, "iconv -f UTF-8 -t UTF-16 r.csv >/dev/null");
}

static void interrupt_at_the_second_case(const char *signal_name, int code)
{
    expect_exit(code,
                "rm -f log; UNRULY_LOG=log convrig verify " THREE_CASES UNRULY
                "--backend unruly:hang --csv r.csv &\n"
                "until grep -qs hanging log; do sleep 0.05; done; kill -%s $!; wait $!",
                signal_name);
}

static void an_interrupt_keeps_finished_rows_and_earlier_files(void **state)
{
    interrupt_at_the_second_case("INT", 130);
    assert_string_equal(csv_column("r.csv", "n"), "2");

    expect_exit(0, "convrig verify " THREE_CASES UNRULY
                   "--csv r.csv && cp r.csv earlier && ! ls *partial*");
    interrupt_at_the_second_case("TERM", 143);
    interrupt_at_the_second_case("KILL", 137);
    expect_exit(0, "cmp r.csv earlier");
    assert_int_equal(csv_rows("r.csv"), 3);
    assert_string_equal(csv_column("r.csv.partial", "n"), "2");
    assert_string_equal(csv_column("r.csv.partial-2", "n"), "2");
}

/* A file size limit fails a write part of the way through a row, as a full disk does. */
static void a_full_disk_keeps_whole_rows_and_the_earlier_file(void **state)
{
    write_file("r.csv", "earlier");
    const char *output =
        expect_exit(4, "ulimit -f 64; convrig verify " THREE_CASES
                       "--backend cpu-im2col --label $(printf '%%030000d' 0) --csv r.csv");
    expect_text(output, "cannot write");
    expect_text(output, "r.csv.partial holds the 2 finished rows");
    expect_text(output, "these rows did not fit");
    assert_int_equal(csv_rows("r.csv.partial"), 2);
    assert_string_equal(expect_exit(0, "cat r.csv"), "earlier");
}

static void a_csv_that_cannot_be_written_stops_the_run_first(void **state)
{
    expect_no_text(expect_exit(4, "convrig verify smoke --csv /dev/full"), "pass");
    expect_text(expect_exit(4, "convrig verify smoke --csv none/r.csv"),
                "cannot write none/r.csv: No such file");
    expect_text(
        expect_exit(2, "cp $SOURCE/configs/smoke.yaml s.yaml; convrig plan s.yaml --csv ./s.yaml"),
        "would overwrite");
    expect_text(expect_exit(4, "convrig plan smoke >/dev/full"), "cannot write to standard output");
}

static void a_link_is_written_through(void **state)
{
    expect_exit(0, "echo old >real.csv; ln -s real.csv link.csv; convrig plan smoke --csv "
                   "link.csv; test -L link.csv");
    assert_int_equal(csv_rows("real.csv"), 31);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(names_stay_text),
        shell_test(an_interrupt_keeps_finished_rows_and_earlier_files),
        shell_test(a_full_disk_keeps_whole_rows_and_the_earlier_file),
        shell_test(a_csv_that_cannot_be_written_stops_the_run_first),
        shell_test(a_link_is_written_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
