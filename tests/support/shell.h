/* Runs the built program as a user would, in a scratch folder, and reads what it leaves. */
#ifndef TESTS_SHELL_H
#define TESTS_SHELL_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A cmocka setup and teardown: an empty working directory, with convrig on the PATH, $BUILD and
 * $SOURCE set, and $PLUGINS naming the folder of the tests' plug-ins. */
int enter_scratch(void **state);
int leave_scratch(void **state);

#define shell_test(function) cmocka_unit_test_setup_teardown(function, enter_scratch, leave_scratch)

/* Skips the case, and tells skips/launch.sh why. */
#define skip_because(reason) (print_message("skipped: %s\n", reason), skip())

/* Runs a bash command, and fails the test unless it exits with `code`. Returns both its streams,
 * valid until the next call. */
__attribute__((format(printf, 2, 3))) const char *expect_exit(int code, const char *format, ...);

void expect_text(const char *text, const char *wanted);
void expect_no_text(const char *text, const char *unwanted);
int count_text(const char *text, const char *wanted);

void write_file(const char *path, const char *text);

/* A strict RFC 4180 reader that shares nothing with the writer. Rows count from 0, after the
 * header. Strings are valid until the next call. */
int csv_rows(const char *path);
const char *csv_cell(const char *path, int row, const char *column);
double csv_number(const char *path, int row, const char *column);
/* A column's cells, joined by spaces. */
const char *csv_column(const char *path, const char *column);

#endif
