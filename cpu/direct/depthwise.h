/* Depthwise layers and narrow groups, forward and for backward data. Each lane of a vector is a
 * filter, and gets its inputs from the same vector of x, so no product is wasted on another group.
 * Items of work are rows of y. A transposed layer runs by phases, as in the direct method. */
#ifndef CPU_DIRECT_DEPTHWISE_H
#define CPU_DIRECT_DEPTHWISE_H

#include "common/method.h"

#include <stdbool.h>

static inline bool is_depthwise(const convrig_problem *layer)
{
    return layer->groups > 1 && layer->groups == layer->c && layer->c == layer->k;
}

extern const method depthwise_method;

#endif
