/* The Winograd path of the weight gradient. */
#ifndef CPU_GRADIENT_WINOGRAD_H
#define CPU_GRADIENT_WINOGRAD_H

#include "gradient/item.h"

bool winograd_takes(const gradient_plan *plan);

/* The floats from a point of a chunk to the next. */
int64_t point_floats(const gradient_plan *plan);

void winograd_sum(gradient_item *item, range span);

#endif
