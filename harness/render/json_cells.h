/* Text and a row's cells as JSON values, for programs to read. */
#ifndef RENDER_JSON_CELLS_H
#define RENDER_JSON_CELLS_H

#include "results/row.h"

void json_print_string(FILE *out, const char *text);
/* Numbers are numbers, or null where the cell is empty. */
void json_print_cell(FILE *out, const result_row *row, column_id which);

#endif
