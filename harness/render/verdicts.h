/* The summary of one backend against its baseline. */
#ifndef RENDER_VERDICTS_H
#define RENDER_VERDICTS_H

#include "results/tally.h"

typedef struct {
    double log_ratios;
    double worst_unsure; /* the highest end of an unsure row's interval */
    char *baseline_label;
    string_list regressions;
    string_list commands; /* that repeat them; "" where there is none */
    string_list suspects; /* unsure, though the whole interval is on the slow side */
    char *first_failure;  /* of the baseline */
    char *why_absent;     /* of the first case that the baseline could not run */
} verdict_record;

void verdicts_add(verdict_record *record, const char *case_name, const result_row *row);

/* "slower: a, f32: +5.0% in time (...), from 1 ms (OLD) to 1.05 ms (NEW)". The caller's to free. */
char *verdicts_describe_change(const char *case_name, const result_row *row);
void verdicts_print_command(const char *command);

/* Appends "2 same, 1 slower", with `lead` before it if there is any. */
void verdicts_append_counts(const int64_t *counts, const char *lead, char *text, size_t size);

/* It adds notes on a baseline that did not run. */
void verdicts_print(const verdict_record *record, const backend_tally *counts, bool all,
                    string_list *notes);
void verdicts_free(verdict_record *record);

#endif
