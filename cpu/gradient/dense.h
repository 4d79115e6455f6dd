/* The dense path of the weight gradient. */
#ifndef CPU_GRADIENT_DENSE_H
#define CPU_GRADIENT_DENSE_H

#include "gradient/item.h"

void dense_add_chunk(gradient_item *item);

#endif
