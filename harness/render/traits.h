/* Finds what a backend's failing cases have in common that its passing ones mostly lack. */
#ifndef RENDER_TRAITS_H
#define RENDER_TRAITS_H

#include "base/hash_map.h"
#include "model/problem.h"

/* Sets of traits are bits. Start from {0}. */
typedef struct {
    int64_t failed, passed;
    uint64_t shared_by_failed;
    hash_map sets; /* of the passing cases */
    struct trait_set *of_passed;
} trait_counts;

void traits_add(trait_counts *counts, const conv_problem *problem, bool failed);

/* "dilation and groups", or empty if nothing stands out. Sets how many passing cases have it too.
 */
short_text traits_most_telling(const trait_counts *counts, int64_t *passed_with);
void traits_free(trait_counts *counts);

#endif
