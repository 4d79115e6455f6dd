#include "shell.h"

#include "base/file_write.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int enter_scratch(void **state)
{
    char *folder = *state = alloc_string("/tmp/convrig-test-XXXXXX");
    char *path = alloc_format("%s/bin:%s", BUILD_DIR, getenv("PATH"));
    setenv("PATH", path, 1);
    free(path);
    setenv("BUILD", BUILD_DIR, 1);
    setenv("SOURCE", SOURCE_DIR, 1);
    setenv("PLUGINS", BUILD_DIR "/tests/plugins", 1);
    /* These tests are of the harness, and must go the same with and without a GPU. */
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    /* Kernels here fault on purpose, and a sanitizer's report of each would take seconds.
     * These programs are small, and the default quarantine keeps them faulting in new pages. */
    setenv("ASAN_OPTIONS", "handle_segv=0:quarantine_size_mb=32", 0);
    return !mkdtemp(folder) || chdir(folder) != 0;
}

int leave_scratch(void **state)
{
    expect_exit(0, "cd / && rm -rf %s", (char *)*state);
    free(*state);
    return chdir("/");
}

const char *expect_exit(int code, const char *format, ...)
{
    static char command[8192], output[1 << 20];
    va_list arguments;
    va_start(arguments, format);
    text_vset(command, sizeof command, format, arguments);
    va_end(arguments);
    setenv("TEST_COMMAND", command, 1);
    FILE *pipe = popen("bash -o pipefail -c \"$TEST_COMMAND\" 2>&1", "r");
    assert_non_null(pipe);
    output[fread(output, 1, sizeof output - 1, pipe)] = '\0';
    int status = pclose(pipe);
    int got = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    /* A worker's sanitizer report does not reach the exit code. */
    if (got != code || strstr(output, "runtime error:") || strstr(output, "ERROR: LeakSanitizer")) {
        fputs(output, stderr);
        fail_msg("exit code %d, expected %d, from: %s", got, code, command);
    }
    return output;
}

int count_text(const char *text, const char *wanted)
{
    int count = 0;
    for (; (text = strstr(text, wanted)); text += strlen(wanted))
        count++;
    return count;
}

void expect_text(const char *text, const char *wanted)
{
    if (!count_text(text, wanted)) {
        fputs(text, stderr);
        fail_msg("the text above lacks: %s", wanted);
    }
}

void expect_no_text(const char *text, const char *unwanted)
{
    if (count_text(text, unwanted)) {
        fputs(text, stderr);
        fail_msg("the text above has: %s", unwanted);
    }
}

void write_file(const char *path, const char *text)
{
    assert_true(file_write(path, text, &(error){0}));
}

typedef struct {
    string_list cells;
    size_t columns;
} csv_table;

/* Unquotes in place, and returns the delimiter after the field. */
static char take_field(char **at, string_list *cells)
{
    char *start = *at, *in = start, *out = start;
    bool quoted = *in == '"';
    for (in += quoted; quoted ? !(in[0] == '"' && in[1] != '"') : !strchr(",\r\n\"", *in); in++) {
        assert_true(*in);
        in += quoted && *in == '"';
        *out++ = *in;
    }
    in += quoted;
    char delimiter = *in;
    assert_true(delimiter == ',' || (delimiter == '\r' && in[1] == '\n'));
    *out = '\0';
    string_list_add(cells, start);
    *at = in + (delimiter == ',' ? 1 : 2);
    return delimiter;
}

static const csv_table *read_csv(const char *path)
{
    static csv_table table;
    string_list_free(&table.cells);
    table.columns = 0;
    size_t length;
    char *text = file_read(path, 64 * MIB, &length, &(error){0});
    assert_non_null(text);
    for (char *at = text; at && *at;) {
        if (take_field(&at, &table.cells) == ',')
            continue;
        table.columns = table.columns ? table.columns : table.cells.count;
        assert_int_equal(table.cells.count % table.columns, 0);
    }
    free(text);
    assert_true(table.columns > 0 && table.cells.count % table.columns == 0);
    return &table;
}

static size_t find_column(const csv_table *table, const char *column)
{
    size_t index = 0;
    while (index < table->columns && strcmp(table->cells.items[index], column) != 0)
        index++;
    assert_true(index < table->columns);
    return index;
}

int csv_rows(const char *path)
{
    const csv_table *table = read_csv(path);
    return table->columns ? (int)(table->cells.count / table->columns) - 1 : 0;
}

const char *csv_cell(const char *path, int row, const char *column)
{
    const csv_table *table = read_csv(path);
    size_t index = ((size_t)row + 1) * table->columns + find_column(table, column);
    assert_true(index < table->cells.count);
    return table->cells.items[index];
}

double csv_number(const char *path, int row, const char *column)
{
    const char *text = csv_cell(path, row, column);
    char *end;
    double value = strtod(text, &end);
    assert_true(end != text && !*end);
    return value;
}

const char *csv_column(const char *path, const char *column)
{
    static char joined[1 << 16];
    const csv_table *table = read_csv(path);
    *joined = '\0';
    for (size_t i = table->columns + find_column(table, column); i < table->cells.count;
         i += table->columns)
        text_append(joined, sizeof joined, "%s%s", i < 2 * table->columns ? "" : " ",
                    table->cells.items[i]);
    return joined;
}
