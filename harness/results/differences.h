/* Warnings that two rows, which are being set side by side, did not run under like conditions. */
#ifndef RESULTS_DIFFERENCES_H
#define RESULTS_DIFFERENCES_H

#include "base/hash_map.h"
#include "results/results.h"

/* Start from {0}. */
typedef struct {
    hash_map seen;
    int said[COLUMN_END];
} differences;

/* Adds a note if both cells are filled and differ: once for each pair of values, and for only the
 * first few pairs of a column. */
void differences_note(differences *self, const result_row *a, const result_row *b, column_id which,
                      string_list *notes);
void differences_free(differences *self);

#endif
