/* The lanewise path of the weight gradient. */
#ifndef CPU_GRADIENT_LANEWISE_H
#define CPU_GRADIENT_LANEWISE_H

#include "gradient/item.h"

void lanewise_sum(gradient_item *item, range span);

#endif
