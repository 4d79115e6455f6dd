/* The columns of the results CSV. */
#ifndef REPORT_COLUMNS_H
#define REPORT_COLUMNS_H

#include "base/csv_writer.h"
#include "report/row.h"

typedef enum { COLUMNS_PROBLEM, COLUMNS_ALL } column_set;

typedef struct {
    column_set set;
    csv_style style;
    size_t extra_columns; /* left empty, where a resumed file has some of the user's own */
} csv_shape;

void columns_print_header(FILE *out, csv_shape shape);
void columns_print_row(FILE *out, csv_shape shape, const row *line);

/* The `code` cell of a backend, which may be NULL. */
short_text columns_code(const backend *side);

#endif
