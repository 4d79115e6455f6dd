/* Winograd's minimal filtering, forward and for backward data. See plan.h. */
#ifndef CPU_WINOGRAD_WINOGRAD_H
#define CPU_WINOGRAD_WINOGRAD_H

#include "common/method.h"

/* It declines layers where it would save too little, unless the options say transform=always. */
extern const method winograd_method;
/* F(4x4, 3x3), whether it pays or not. The layer must have that filter, at stride 1. */
extern const method winograd_4x4_method;

#endif
