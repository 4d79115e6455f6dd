/* Finds what a backend's failing cases have in common that its passing ones mostly lack. */
#ifndef REPORT_TRAITS_H
#define REPORT_TRAITS_H

#include "model/problem.h"

/* Sets of traits are bits. */
typedef struct {
    int64_t failed, passed;
    uint32_t shared_by_failed;
    uint32_t *of_passed; /* one set for each; the caller's to free */
} trait_counts;

void traits_add(trait_counts *counts, const convrig_problem *problem, bool failed);

/* "dilation and groups", or empty if nothing stands out. Sets how many passing cases have it too.
 */
short_text traits_most_telling(const trait_counts *counts, int64_t *passed_with);

#endif
