/* The methods and variants that cpu chooses from. */
#ifndef CPU_FASTEST_CANDIDATES_H
#define CPU_FASTEST_CANDIDATES_H

#include "common/method.h"

typedef struct {
    int method, variant;
} candidate;

/* What candidate_next starts from. */
static const candidate BEFORE_FIRST_CANDIDATE = {0, -1};

/* How many its method has, whether they suit the case or not. */
int candidate_variants(candidate of);

/* Fails where the candidate does not take the case, or declares math that the options forbid. */
convrig_status candidate_prepare(candidate of, const convrig_call *call, isa set,
                                 convrig_plan *plan);

/* Moves `at` to the next candidate for the case, and prepares it. The likeliest come first. After
 * the last it gives CONVRIG_UNSUPPORTED. */
convrig_status candidate_next(candidate *at, const convrig_call *call, isa set, convrig_plan *plan);

#endif
