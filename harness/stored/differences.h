/* Warnings that two rows, which are being set side by side, did not run under like conditions. */
#ifndef STORED_DIFFERENCES_H
#define STORED_DIFFERENCES_H

#include "base/hash_map.h"
#include "stored/results.h"

/* Start from {0}. */
typedef struct {
    hash_map seen;
    int said[FIELD_END];
} differences;

/* Adds a note if both cells are filled and differ: once for each pair of values, and for only the
 * first few pairs of a column. */
void differences_note(differences *self, const result_row *a, const result_row *b, field which,
                      string_list *notes);
void differences_free(differences *self);

#endif
