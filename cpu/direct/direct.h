/* The direct convolution, forward and for backward data. See plan.h. */
#ifndef CPU_DIRECT_DIRECT_H
#define CPU_DIRECT_DIRECT_H

#include "common/method.h"

#include <convrig/epilogue.h>

#define DIRECT_FORWARD_TAKES                                                                       \
    (CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_FORWARD | CONVRIG_EPILOGUES |              \
     CONVRIG_GROUPS | CONVRIG_F32_OUTPUT | CONVRIG_3D | CONVRIG_TRANSPOSED)

#define DIRECT_TAKES                                                                               \
    (DIRECT_FORWARD_TAKES | CONVRIG_BACKWARD_DATA | CONVRIG_S8 | CONVRIG_U8 |                      \
     CONVRIG_8_BIT_OUTPUT | CONVRIG_ZERO_POINTS)

extern const method direct_method;
/* On the bf16 instruction, so it declares that it flushes subnormals. */
extern const method direct_bf16_method;

#endif
