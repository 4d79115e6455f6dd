/* The table of a run, printed row by row as they come. */
#ifndef RENDER_TABLE_H
#define RENDER_TABLE_H

#include "results/findings.h"

typedef struct {
    int case_width, type_width, backend_width;
    bool several_suites;
    bool timed, relative, gated; /* the caller sets these, each of which adds columns */
    bool header_printed;
} table;

/* Wide enough for these cases. The caller widens the backends' column. */
table table_create(const case_list *cases);
void table_print_row(table *self, const result_row *row);

/* "conv1", or "resnet50/conv1" among several suites. The caller's to free. */
char *table_case_name(const table *self, const char *suite, const char *name);

#endif
