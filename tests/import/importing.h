/* What the tests of the text formats share. */
#ifndef TESTS_IMPORT_IMPORTING_H
#define TESTS_IMPORT_IMPORTING_H

#include "shell.h"

#include "base/alloc.h"

/* The config's defaults and cases, then what was said on standard error. */
static inline const char *import(int code, const char *text)
{
    write_file("in", text);
    return expect_exit(code, "convrig import in >out 2>said; code=$?; cat out said; exit $code");
}

/* Each row is a file, and up to three things that its import must print. */
typedef const char *const row[4];

static inline void expect_rows(int code, row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *output = import(code, rows[i][0]);
        for (size_t j = 1; j < COUNT_OF(rows[i]) && rows[i][j]; j++)
            expect_text(output, rows[i][j]);
    }
}

#endif
