/* The dense path of the weight gradient. */
#ifndef CPU_GRADIENT_DENSE_H
#define CPU_GRADIENT_DENSE_H

#include "gradient/item.h"

void dense_sum(gradient_item *item, range span);

#endif
