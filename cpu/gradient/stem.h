/* The stem path of the weight gradient. */
#ifndef CPU_GRADIENT_STEM_H
#define CPU_GRADIENT_STEM_H

#include "gradient/item.h"

bool stem_takes(const gradient_plan *plan);

/* The room for a chunk's copy of x. */
int64_t stem_copy_floats(const gradient_plan *plan);

void stem_sum(gradient_item *item, range span);

#endif
