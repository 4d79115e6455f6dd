/* One test suite for each suite of cases, and one test for each row. */
#include "render/summaries.h"

#include "base/file_write.h"
#include "base/hash_map.h"
#include "model/print.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { TEST_PASSED, TEST_FAILURE, TEST_ERROR, TEST_SKIPPED, TEST_RESULT_COUNT } test_result;

typedef struct {
    const result_row **rows;
    size_t count, tests[TEST_RESULT_COUNT];
} test_suite;

/* XML 1.0 has no way to hold most control characters, nor U+FFFE and U+FFFF. */
static void print_xml(FILE *out, const char *text)
{
    for (size_t length; *text; text += length ? length : 1) {
        length = text_character_length(text);
        if (strchr("<>&\"'\t\r\n", *text))
            fprintf(out, "&#%d;", *text);
        else if (!length || (unsigned char)*text < ' ')
            fprintf(out, "\\x%02x", (unsigned char)*text);
        else if (strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0)
            fputs("\xef\xbf\xbd", out);
        else
            fwrite(text, 1, length, out);
    }
}

/* Frees `value`. */
static void print_attribute(FILE *out, const char *name, char *value)
{
    fprintf(out, " %s=\"", name);
    print_xml(out, value);
    fputc('"', out);
    free(value);
}

static test_result test_result_of(const result_row *row)
{
    finding found = row_finding(row);
    if (found == FINDING_FAILED)
        return row->status == STATUS_FAIL ? TEST_FAILURE : TEST_ERROR;
    if (found == FINDING_LOST || found == FINDING_SLOWER)
        return TEST_FAILURE;
    return row->status == STATUS_PASS ? TEST_PASSED : TEST_SKIPPED;
}

static char *message_of(const result_row *row)
{
    const char *status = row_text(row, COLUMN_STATUS), *detail = row_text(row, COLUMN_DETAIL);
    switch (row_finding(row)) {
    case FINDING_SLOWER:
        if (row_can_repeat_slowdown(row))
            return alloc_format("slower than the baseline: %s, from %s to %s", row_change(row).text,
                                row_baseline_name(row), row_build_name(row));
        return alloc_format("slower than the baseline: %s", row_change(row).text);
    case FINDING_LOST:
        return alloc_format("lost: only the baseline takes it%s%s", *detail ? ": " : "", detail);
    case FINDING_KNOWN:
        return alloc_format("known failure (%s): %s", row_text(row, COLUMN_KNOWN), detail);
    default:
        return alloc_format("%s%s%s", status, *detail ? ": " : "", detail);
    }
}

static void print_result(FILE *out, const result_row *row, test_result result)
{
    static const char *const elements[] = {"", "failure", "error", "skipped"};
    char *message = message_of(row);
    fprintf(out, "      <%s", elements[result]);
    print_attribute(out, "message", alloc_string(message));
    if (result != TEST_SKIPPED) {
        bool failed = status_is_failure(row->status);
        print_attribute(out, "type",
                        alloc_string(row_text(row, failed ? COLUMN_STATUS : COLUMN_VERDICT)));
    }
    fputc('>', out);
    print_xml(out, message);
    conv_problem problem;
    if (result != TEST_SKIPPED && row_problem(row, &problem)) {
        char *yaml = problem_to_yaml(&problem);
        fprintf(out, "\n--case '%s'", yaml);
        free(yaml);
    }
    if (result != TEST_SKIPPED && *row_text(row, COLUMN_REPRODUCE)) {
        fputs("\nreproduce: ", out);
        print_xml(out, row_text(row, COLUMN_REPRODUCE));
    }
    fprintf(out, "</%s>\n", elements[result]);
    free(message);
}

/* Servers show only one of several tests with the same name, so repeats are numbered. */
static char *unique_name(const result_row *row, hash_map *names)
{
    char *name = alloc_format("%s [%s]", row_text(row, COLUMN_CASE), row_type_name(row).text);
    uint64_t key = hash_text(hash_text(0, name), row_text(row, COLUMN_BACKEND));
    size_t repeat = hash_map_count(names, key);
    if (repeat == 1)
        return name;
    char *numbered = alloc_format("%s (%zu)", name, repeat);
    free(name);
    return numbered;
}

static void print_counts(FILE *out, const test_suite *suite)
{
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n", suite->count,
            suite->tests[TEST_FAILURE], suite->tests[TEST_ERROR], suite->tests[TEST_SKIPPED]);
}

static void print_warnings(FILE *out, const results *all)
{
    string_list warnings = results_warnings(all);
    for (size_t i = 0; i < warnings.count; i++) {
        print_xml(out, warnings.items[i]);
        fputc('\n', out);
    }
    string_list_free(&warnings);
}

static void print_tests(FILE *out, const test_suite *suite)
{
    hash_map names = {0};
    for (size_t i = 0; i < suite->count; i++) {
        const result_row *row = suite->rows[i];
        fputs("    <testcase", out);
        print_attribute(
            out, "classname",
            alloc_format("%s.%s", row_text(row, COLUMN_SUITE), row_text(row, COLUMN_BACKEND)));
        print_attribute(out, "name", unique_name(row, &names));
        if (row_is_timed(row))
            fprintf(out, " time=\"%.9f\"", 1e-6 * row_number(row, COLUMN_MEDIAN_US));
        test_result result = test_result_of(row);
        fputs(result == TEST_PASSED ? "/>\n" : ">\n", out);
        if (result != TEST_PASSED) {
            print_result(out, row, result);
            fputs("    </testcase>\n", out);
        }
    }
    hash_map_free(&names);
}

/* Without it a server would show a job that could not be done as a success. */
static void print_not_done(FILE *out, const results *all)
{
    fputs("  <testsuite name=\"convrig\"", out);
    print_counts(out, &(test_suite){.count = 1, .tests[TEST_ERROR] = 1});
    fputs("    <testcase classname=\"convrig\" name=\"the job was done\">\n"
          "      <error message=\"the job could not be done\" type=\"undone\">",
          out);
    char *headline = tally_headline(&all->tally);
    fprintf(out, "%s\n", headline);
    free(headline);
    print_warnings(out, all);
    fputs("</error>\n    </testcase>\n  </testsuite>\n", out);
}

bool junit_write(const results *all, const char *path, error *err)
{
    hash_map names = {0};
    bool not_done = tally_is_not_done(&all->tally);
    test_suite whole = {.count = all->count + not_done, .tests[TEST_ERROR] = not_done};
    test_suite *suites = alloc_zeroed(all->count, sizeof *suites);
    for (const result_row *row = all->rows; row < all->rows + all->count; row++) {
        test_suite *suite =
            &suites[hash_map_add(&names, hash_text(0, row_text(row, COLUMN_SUITE)))];
        suite->rows = alloc_grow(suite->rows, suite->count, sizeof(const result_row *));
        suite->rows[suite->count++] = row;
        suite->tests[test_result_of(row)]++;
        whole.tests[test_result_of(row)]++;
    }
    text_buffer xml;
    FILE *out = text_buffer_open(&xml);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"convrig\"", out);
    print_counts(out, &whole);
    for (test_suite *suite = suites; suite < suites + names.count && suite->rows; suite++) {
        fputs("  <testsuite", out);
        print_attribute(out, "name", alloc_string(row_text(suite->rows[0], COLUMN_SUITE)));
        print_counts(out, suite);
        print_tests(out, suite);
        if (suite == suites) {
            fputs("    <system-out>", out);
            print_warnings(out, all);
            fputs("</system-out>\n", out);
        }
        fputs("  </testsuite>\n", out);
        free(suite->rows);
    }
    if (not_done)
        print_not_done(out, all);
    fputs("</testsuites>\n", out);
    free(suites);
    hash_map_free(&names);
    return file_write_buffer(path, &xml, err);
}
