/* The types of elements. */
#ifndef MODEL_TYPES_H
#define MODEL_TYPES_H

#include "model/names.h"

#include <convrig/half.h>

/* The facts of a type that bounds and fills depend on. */
typedef struct {
    int precision;   /* significant bits */
    double roundoff; /* 2^-precision */
    double smallest; /* subnormal */
    double largest;
} type_limits;

extern const named_value dtype_names[];
#define ALL_DTYPES all_bits(dtype_names)

type_limits limits_of(uint64_t type);

static inline float round_to(uint64_t type, float value)
{
    if (type == CONVRIG_F16)
        return convrig_f16_to_f32(convrig_f32_to_f16(value));
    return type == CONVRIG_BF16 ? convrig_bf16_to_f32(convrig_f32_to_bf16(value)) : value;
}

#endif
