/* The weight gradient. See plan.h. */
#ifndef CPU_GRADIENT_GRADIENT_H
#define CPU_GRADIENT_GRADIENT_H

#include "common/method.h"

extern const method gradient_method;

/* On the bf16 instruction, so it declares that it flushes subnormals. */
extern const method bf16_gradient_method;

/* For 3x3 filters at stride 1. It declines layers on which it would save too little,
 * unless the options say transform=always. */
extern const method winograd_gradient_method;

#endif
