/* Rows as Google Benchmark's JSON: an entry for each sample, and one for the median. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include "base/hash_map.h"
#include "report/row.h"
#include "timing/json_shim.h"

typedef struct {
    json_reporter *reporter; /* NULL unless open */
    hash_map names;
} json_rows;

void json_open(json_rows *self, const run_info *run);

/* In a timed run it leaves out the rows with no time: compare.py would read them as infinitely
 * fast. Refused cases are always left out. */
void json_add(json_rows *self, const row *line, bool timed);

/* Returns the text, for the caller to free. */
char *json_close(json_rows *self);

#endif
