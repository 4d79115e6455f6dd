/* Reads a table as programs, people and spreadsheets save it: any encoding of encoding.h and any
 * line end; commas, semicolons or tabs; lines above the header; blank rows; a repeated header. */
#ifndef BASE_CSV_H
#define BASE_CSV_H

#include "base/error.h"

#include <stdint.h>

/* The lists end with NULL. Names match in any letter case, with ' ' or '-' for '_'. */
typedef struct {
    const char *const *names; /* that the header may hold, each at most once */
    size_t least;             /* the header is the first line with so many of them */
    /* The columns whose cells show which decimal mark the file uses. NULL for all. */
    const char *const *fractions;
    bool may_be_cut_off; /* such a last row is then dropped, and is no error */
} csv_expectation;

typedef struct {
    /* One for each column, none NULL; unquoted or else trimmed; without a protective apostrophe. */
    const char **cells;
    size_t line; /* where it starts, from 1 */
} csv_record;

typedef struct {
    char *name; /* of the file, for errors */
    csv_record header, *rows;
    size_t column_count, row_count;
    char separator;
    char decimal_mark;   /* '.' or ',', or 0 if the file does not show it */
    size_t cut_off_line; /* of a last row that was dropped, or 0 */
    bool unended;        /* the last row has all its cells but no line end, so it may be cut off */
    char *text;          /* that the cells point into */
} csv_table;

/* Errors start with `name`. On failure there is nothing to free, and `header.line` is 0 if no
 * header was found, as in some other kind of file. */
bool csv_table_read(csv_table *table, const char *name, const char *bytes, size_t length,
                    const csv_expectation *expected, error *err);
void csv_table_free(csv_table *table);

/* The column's index, or -1. */
int csv_table_find(const csv_table *table, const char *name);
bool csv_names_match(const char *cell, const char *name);
/* The same for names that differ only as matching ones may. */
uint64_t csv_name_hash(const char *name);

/* Whether this is how R, pandas or a database writes an empty cell, such as NA. */
bool csv_says_missing(const char *cell);

/* Both take a decimal comma, grouped thousands, an exponent and a percent sign, and refuse a cell
 * such as 1,234 where nothing in the file shows what it means. An empty cell is NaN to the first
 * and an error to the second. */
bool csv_table_number(const csv_table *table, size_t row, int column, double *value, error *err);
bool csv_table_integer(const csv_table *table, size_t row, int column, int64_t *value, error *err);

/* Puts "file:line: column 'name': " before the message. */
void csv_table_locate(const csv_table *table, size_t row, int column, error *err);

/* For csv_table_read. */
char csv_find_decimal_mark(const csv_table *table, const char *const *columns);

#endif
