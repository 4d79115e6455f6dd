/* The direct weight gradient. See plan.h. */
#ifndef CPU_GRADIENT_GRADIENT_H
#define CPU_GRADIENT_GRADIENT_H

#include "common/method.h"

extern const method gradient_method;

#endif
