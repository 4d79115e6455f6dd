/* The columns of a shape table, and what each is in a config. */
#ifndef IMPORT_TABLE_H
#define IMPORT_TABLE_H

#include "base/csv.h"
#include "config/spec.h"

typedef enum {
    COLUMN_IGNORED,
    COLUMN_KEY, /* a key of a case, or part of one */
    COLUMN_OUTPUT_H,
    COLUMN_OUTPUT_W,
    COLUMN_DEPTH,
    COLUMN_TRANSPOSED,
    COLUMN_OPERATOR,
    COLUMN_RUNNER, /* results have a row for each run and backend */
} column_role;

typedef struct {
    column_role role;
    const spelling *spelled;
    unsigned slots; /* the bits of the items that it fills in its key's list, or 0 for the whole */
} table_column;

/* Finds the header, and gives a column for each of its cells: the caller's to free. */
table_column *table_read(csv_table *table, const char *path, const char *text, error *err);

#endif
