/* One backend's failures, grouped by cause, so that hundreds of like rows fill one screen. */
#ifndef RENDER_FAILURES_H
#define RENDER_FAILURES_H

#include "results/findings.h"

typedef struct {
    char *key; /* the status and the cause without its numbers */
    int64_t rows;
    /* The cheapest of them stands for the group. */
    char *case_name;
    conv_problem problem;
    result_row row;
    char *shrunk; /* what the smallest case gives, once `problem` is that case; else NULL */
} failure_group;

typedef struct {
    conv_problem problem;
    row_status status;
} failed_case;

typedef struct {
    failure_group *groups;
    size_t count;
    failed_case *cases;
    size_t failed, passed;
    bool unrepeatable;  /* some failure depends on chance, or on what ran before */
    string_list traits; /* that every failing case has, and that reruns showed it to need */
} failure_list;

/* Takes every row that passed or failed. */
void failures_add(failure_list *list, const char *case_name, const result_row *row);

/* Puts the commonest first, and returns how many of them are shown. */
size_t failures_rank(failure_list *list, bool all);

/* Joins groups that have shrunk to the same case. */
void failures_merge_equal(failure_list *list);

void failures_print(failure_list *list, const char *backend, bool all);
void failures_free(failure_list *list);

#endif
