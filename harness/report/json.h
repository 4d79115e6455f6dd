/* Rows as Google Benchmark's JSON: an entry for each sample, and one for the median. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include "report/row.h"
#include "timing/json_shim.h"

json_reporter *json_open(const run_info *run);

/* In a timed run it leaves out the rows with no time: compare.py would read them as infinitely
 * fast. Refused cases are always left out. */
void json_add(json_reporter *to, const row *line, bool timed);

#endif
