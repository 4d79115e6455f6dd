/* The depthwise path of the weight gradient. */
#ifndef CPU_GRADIENT_DEPTHWISE_H
#define CPU_GRADIENT_DEPTHWISE_H

#include "gradient/item.h"

bool depthwise_takes(const gradient_plan *plan);

void depthwise_sum(gradient_item *item, range span);

#endif
