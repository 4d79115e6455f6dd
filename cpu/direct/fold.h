/* A layer of few filters leaves most of a vector's lanes idle. Folding gives them to the next
 * outputs in the row: the layer becomes one with `fold` times the filters and the stride, whose
 * wider filters are zero under the inputs that only the other outputs see. Filter j * k + f is
 * filter f at the j-th output. */
#ifndef CPU_DIRECT_FOLD_H
#define CPU_DIRECT_FOLD_H

#include "common/pass.h"

/* How many outputs should share a vector. It is 1 where folding saves too little. */
int64_t fold_for(const convrig_problem *layer, int lanes);

/* The width of the folded layer. A transposed one's covers all phases of that stride. */
pass_axis folded_width(const convrig_problem *layer, int64_t fold);

/* The column of the layer's filter that a folded one's column is for an output. It may lie outside
 * the filter. */
int64_t unfolded_column(const convrig_problem *layer, const pass_axis *folded, int64_t column,
                        int64_t output);

#endif
