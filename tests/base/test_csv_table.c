/* The table reader takes what spreadsheets save, and says why where it cannot. */
#include "shell.h"

#include "base/csv.h"
#include "base/csv_writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[] = {"name", "size", "time_us", NULL};
static csv_table table;
static error err;

static bool read_bytes(const char *bytes, size_t length, bool may_be_cut_off)
{
    csv_table_free(&table);
    csv_expectation expected = {.names = names, .least = 2, .may_be_cut_off = may_be_cut_off};
    return csv_table_read(&table, "t.csv", bytes, length, &expected, &err);
}

static void expect_read(const char *text)
{
    if (!read_bytes(text, strlen(text), false))
        fail_msg("%s", err.message);
}

static void expect_refusal(const char *text, const char *cause)
{
    assert_false(read_bytes(text, strlen(text), false));
    expect_text(err.message, cause);
}

static const char *cell(size_t row, const char *name)
{
    return table.rows[row].cells[csv_table_find(&table, name)];
}

static double number(size_t row, const char *name)
{
    double value;
    return csv_table_number(&table, row, csv_table_find(&table, name), &value, &err) ? value : -1;
}

static int64_t integer(size_t row, const char *name)
{
    int64_t value;
    return csv_table_integer(&table, row, csv_table_find(&table, name), &value, &err) ? value : -1;
}

static void saved_forms_read_the_same(void **state)
{
    static const char *const forms[] = {
        "name,size,time_us\né,1024,1.234\nb,2,0.5\n",
        "\xef\xbb\xbfname,size,time_us\r\né,1024,1.234\r\nb,2,0.5",
        "name,size,time_us\ré,1024,1.234\rb,2,0.5\r",
        "My \"results;;\n;;\nTime us;Name;SIZE;;\n1,234;é;1.024;;\n;;;;\n\n0,5;b;2,0;;\n",
        "sep=|\nname|size|time_us\né|1 024|1,234\nb|2|5,0E-01\n",
        "name\tsize\ttime_us\né\t1,024\t1.234\nb\t2\t50.0%\n\t\t\n",
        "\"name\",\"size\",\"time_us\"\n\"é\",\"1024\",\"1,234\"\n\"b\",\"2\",\"0,5\"\n",
        ",name, size, time_us, note\n0, é , 1024, 1.234\n1, \"b\" , 2, .5\n",
        "name,size,time_us\né,1024,1.234\n\xef\xbb\xbfname,size,time_us\nb,2,0.5\n",
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        expect_read(forms[i]);
        assert_int_equal(table.row_count, 2);
        assert_string_equal(cell(0, "name"), "é");
        assert_string_equal(cell(1, "name"), "b");
        assert_int_equal(integer(0, "size"), 1024);
        assert_int_equal(integer(1, "size"), 2);
        assert_true(number(0, "time_us") == 1.234 && number(1, "time_us") == 0.5);
    }
}

static void encodings_are_read_or_named(void **state)
{
    static const char wide[] = "\xff\xfen\0a\0m\0e\0\t\0s\0i\0z\0e\0\n\0\xe9\0\t\0007\0\n\0";
    assert_true(read_bytes(wide, sizeof wide - 1, false));
    assert_string_equal(cell(0, "name"), "é");
    assert_false(read_bytes(wide + 2, sizeof wide - 3, false));
    expect_text(err.message, "NUL bytes");
    expect_refusal("name,size\ncaf\xe9,1\n", "line 2 is not valid UTF-8, but perhaps Windows-1252");
    assert_false(read_bytes("PK\3\4\24\0\6\0", 8, false));
    expect_text(err.message, "workbook");
}

static void ambiguous_numbers_are_not_guessed(void **state)
{
    expect_read("name;size;time_us\na;1.000;1,234\nb;2.048;\nc;x;inf\nd;1e30;0x10\n");
    assert_true(number(0, "time_us") == -1);
    expect_text(err.message, "t.csv:2: column 'time_us': '1,234' may mean 1234 or 1.234");
    assert_int_equal(integer(0, "size"), -1);
    assert_int_equal(integer(1, "size"), 2048);
    assert_true(isnan(number(1, "time_us")) && isinf(number(2, "time_us")));
    assert_int_equal(integer(2, "size"), -1);
    assert_int_equal(integer(3, "size"), -1);
    assert_true(number(3, "time_us") == -1);
}

static void damage_is_named_with_its_line(void **state)
{
    expect_refusal("", "t.csv is empty");
    expect_refusal("a,b\n1,2\n", "no line has 2 of the columns name, size, time_us");
    assert_int_equal(table.header.line, 0);
    expect_refusal("name,size,Size\n", "t.csv:1: 2 columns are called 'size'");
    expect_refusal("name,size\n\"a\nb\",1\nc,1,5\n", "t.csv:4: this row has 3 cells");
    expect_refusal("name,size\na,1\nsize,name\n2,b\n", "t.csv:3: a second header");
    const char *open = "name,size\n\"a,1\nb,2\n";
    assert_false(read_bytes(open, strlen(open), true));
    expect_text(err.message, "t.csv:2: a quote in this row is never closed");
}

static void a_cut_off_row_is_reported_or_dropped(void **state)
{
    static const char *const cut[] = {"size,name\n1,a\n2", "size,name\n1,a\n2\n",
                                      "size,name\n1,a\n2,\"b,", "size,name\n1,a\n2,\xc3"};
    for (size_t i = 0; i < sizeof cut / sizeof *cut; i++) {
        expect_refusal(cut[i], "t.csv:3: the last row is cut off");
        assert_true(read_bytes(cut[i], strlen(cut[i]), true));
        assert_int_equal(table.row_count, 1);
        assert_int_equal(table.cut_off_line, 3);
    }
    expect_read("size,name\n1,a\n2,b");
    assert_true(table.unended);
}

static void every_style_reads_back(void **state)
{
    static const char *const texts[] = {"=1+1", "'a", "''", " a ", " -1", "a,;\"\t\r\nb", "\n"};
    enum { TEXT_COUNT = sizeof texts / sizeof *texts };
    for (csv_style style = CSV_PLAIN; style <= CSV_EXCEL_SEMICOLON; style++) {
        char *text = NULL;
        size_t length;
        csv_writer to = {.out = open_memstream(&text, &length), .style = style};
        csv_begin_file(&to);
        for (size_t i = 0; i <= TEXT_COUNT; i++) {
            csv_put_text(&to, i ? texts[i - 1] : "name");
            if (i)
                csv_put_digits(&to, "-0.25");
            else
                csv_put_text(&to, "time_us");
            csv_end_row(&to);
        }
        fclose(to.out);
        assert_int_equal(*text == 'n', style == CSV_PLAIN);
        expect_text(text, style == CSV_EXCEL_SEMICOLON ? "\n'=1+1;-0,25\r" : "\n'=1+1,-0.25\r");
        expect_read(text);
        for (size_t i = 0; i < TEXT_COUNT; i++) {
            assert_string_equal(cell(i, "name"), texts[i]);
            assert_true(number(i, "time_us") == -0.25);
        }
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_forms_read_the_same),
        cmocka_unit_test(encodings_are_read_or_named),
        cmocka_unit_test(ambiguous_numbers_are_not_guessed),
        cmocka_unit_test(damage_is_named_with_its_line),
        cmocka_unit_test(a_cut_off_row_is_reported_or_dropped),
        cmocka_unit_test(every_style_reads_back),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    csv_table_free(&table);
    return failures;
}
