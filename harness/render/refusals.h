/* Why one backend left cases out. */
#ifndef RENDER_REFUSALS_H
#define RENDER_REFUSALS_H

#include "results/tally.h"

typedef struct {
    char *cause; /* of the first of them */
    int64_t rows;
} refusal_group;

/* Start from {0}. */
typedef struct {
    char *why_unavailable;
    refusal_group *groups; /* of unsupported rows, one for each of `causes` */
    hash_map causes;
} refusal_list;

/* Takes any row. */
void refusals_add(refusal_list *list, const result_row *row);
void refusals_print(const refusal_list *list, const backend_tally *counts, bool all);
void refusals_free(refusal_list *list);

#endif
