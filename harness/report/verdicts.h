/* The summary of a run against its baseline. */
#ifndef REPORT_VERDICTS_H
#define REPORT_VERDICTS_H

#include "report/row.h"
#include "report/terminal.h"

/* Of one backend. */
typedef struct {
    int64_t counts[VERDICT_COUNT];
    int64_t ratios;
    double log_ratios;
    string_list regressions;
    string_list suspects; /* unsure, though the whole interval is on the slow side */
    int64_t baseline_failures, baseline_wrong; /* the second are among the first */
    char *first_failure;
    char *why_absent; /* of the first case that the baseline could not run */
} verdict_record;

void verdicts_add(verdict_record *record, const char *case_name, const row *line);

/* "+5.2%", in time. */
short_text verdict_change(double ratio);
text_style verdict_style(verdict_kind verdict);

/* Adds sentences on what the two sides loaded, and on a baseline that did not run. */
void verdicts_explain(const verdict_record *record, const backend *runner, string_list *notes);

exit_code verdicts_print(const verdict_record *record, const backend *runner, bool all);
void verdicts_free(verdict_record *record);

#endif
