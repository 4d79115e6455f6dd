/* Writes stored rows out again, in any style, with every column that they came with. */
#ifndef STORED_REWRITE_H
#define STORED_REWRITE_H

#include "base/csv_writer.h"
#include "base/text_buffer.h"
#include "stored/results.h"

typedef struct {
    field which;
    const char *text; /* for a text field */
    double number;    /* for the others */
} field_change;

/* Start from {0}, and add all columns before the first row. */
typedef struct {
    string_list names;
    field *fields;        /* FIELD_END for the unknown ones */
    const results *bound; /* the file that `sources` is for */
    int *sources;
} row_layout;

void layout_add_file(row_layout *layout, const results *file);
void layout_add_field(row_layout *layout, field which);
/* With the style's byte-order mark. */
void layout_print_header(const row_layout *layout, csv_writer *to);
void layout_print_row(row_layout *layout, csv_writer *to, const result_row *row,
                      const field_change *changes, size_t change_count);
void layout_free(row_layout *layout);

/* Closes and frees a text_buffer that holds a layout's header and rows, and returns them as
 * results. */
results *results_from_buffer(text_buffer *csv, const char *name, error *err);

bool results_write_csv(const results *all, const char *path, csv_style style, error *err);

#endif
