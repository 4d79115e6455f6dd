/* The table of results, printed row by row as they come. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "report/row.h"

typedef struct {
    int case_width, type_width, backend_width;
    bool several_suites, timed, relative;
    bool header_printed;
    bool gated; /* against a baseline */
} table;

table table_create(const case_list *cases, const backend_list *backends, bool timed, bool relative);
void table_print_row(table *self, const row *line);

/* "conv1", or "resnet50/conv1" among several suites. The caller's to free. */
char *table_case_name(const table *self, const conv_case *item);
/* "f16", "f16>f32", "f32 backward_data". */
short_text table_type_name(const convrig_problem *problem);

#endif
