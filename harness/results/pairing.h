/* Finds a row's counterpart in another run: the same problem on the same backend. Where a problem
 * comes several times, the row with the same names and threads is preferred. */
#ifndef RESULTS_PAIRING_H
#define RESULTS_PAIRING_H

#include "base/hash_map.h"
#include "results/results.h"

typedef struct {
    hash_map keys;
    const result_row **rows; /* for each key, the first that passed, or else the first */
} pairing;

pairing pairing_create(const results *file);
/* NULL if the file has no row of `backend` for this row's problem. */
const result_row *pairing_find(const pairing *self, const result_row *like, const char *backend);
void pairing_free(pairing *self);

#endif
