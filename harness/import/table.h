/* The columns and rows of a shape table, and what each is in a config. */
#ifndef IMPORT_TABLE_H
#define IMPORT_TABLE_H

#include "base/csv.h"
#include "import/layers.h"

typedef enum {
    COLUMN_IGNORED,
    COLUMN_KEY,    /* a key of a case, or part of one */
    COLUMN_OUTPUT, /* the output's size along one axis */
    COLUMN_OPERATOR,
    COLUMN_RUNNER, /* results have a row for each run and backend */
} column_role;

/* The rows that read a column. To others it may mean anything. */
enum { ROWS_ALL = 0, ROWS_3D = 1, ROWS_TRANSPOSED = 2, ROWS_LEAKY = 4, ROWS_NONE = 8 };

/* The items of a key's list: one for each axis, or in `pad` one for each side. */
enum { SLOT_D = 1, SLOT_H = 2, SLOT_W = 4 };
enum {
    SLOT_FRONT = 1,
    SLOT_BACK = 2,
    SLOT_TOP = 4,
    SLOT_BOTTOM = 8,
    SLOT_LEFT = 16,
    SLOT_RIGHT = 32
};
enum { SLOT_INPUT = 1, SLOT_OUTPUT = 2 }; /* of zero_point */
enum { MOST_SLOTS = 2 * SPATIAL_AXES };

typedef struct {
    column_role role;
    const spelling *spelled;
    unsigned slots; /* that it fills, or 0 for the whole */
    unsigned rows;
    bool ambiguous; /* its heading alone does not show that it holds a depth */
    bool used;      /* by some row */
} table_column;

/* Finds the header, and gives a column for each of its cells: the caller's to free. */
table_column *table_read(csv_table *table, const char *path, const char *text, bool from_script,
                         error *err);

typedef struct {
    csv_table csv;
    table_column *columns;
    bool our_own; /* convrig wrote it, so it has no notes or misspelt headings */
    layer_set *layers;
    reader in;
} table_reader;

typedef struct {
    size_t index, line;
    const char *const *cells;
    node_pool pool;
    node *mapping;
    const node *wholes[KEY_TOTAL], *parts[KEY_TOTAL][MOST_SLOTS];
    const char *name, *reason;
    int64_t count, output[SPATIAL_AXES]; /* an output size is -1 unless the row states it */
    int sizes_given;
    unsigned kind;    /* ROWS_3D, ROWS_TRANSPOSED and ROWS_LEAKY */
    bool has_variant; /* an 8-bit type, or an activation other than ReLU */
    char runner[256];
} table_row;

/* Reads the cells of the columns that are for all rows, or else those for the row's kind. */
bool table_row_read(const table_reader *table, table_row *row, bool for_its_kind);
void table_row_add(table_row *row, const char *key, const node *value);
/* Adds the name, and the lists whose items have columns of their own, to the mapping. */
void table_row_finish(table_row *row);
/* Its name, or else its line. */
void table_row_remark(const table_reader *table, const table_row *row, remark_kind kind,
                      const char *text);

/* Finds what kind of layer the row is, from the cells that all rows read and its depths. */
bool table_row_find_kind(const table_reader *table, table_row *row);

#endif
