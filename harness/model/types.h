/* The types of elements. */
#ifndef MODEL_TYPES_H
#define MODEL_TYPES_H

#include "model/names.h"

#include <convrig/eight_bit.h>

/* The facts of a type that bounds and fills depend on. */
typedef struct {
    int precision;   /* significant bits */
    double roundoff; /* 2^-precision */
    double smallest; /* subnormal */
    double largest, lowest;
    uint64_t outputs; /* the types that it may give as an input */
} type_limits;

extern const named_value type_names[];
/* Those that a problem's input may have, which leaves out s32. */
#define dtype_names (type_names + 1)
#define ALL_DTYPES all_bits(dtype_names)

#define INTEGER_TYPES (CONVRIG_S8 | CONVRIG_U8 | CONVRIG_S32)
#define FP8_TYPES (CONVRIG_E4M3 | CONVRIG_E5M2)
#define OUTPUT_BITS (CONVRIG_F32_OUTPUT | CONVRIG_F16_OUTPUT | CONVRIG_8_BIT_OUTPUT)

type_limits limits_of(uint64_t type);

/* The output's type under these bits of backend.h; and the bit, if any, that asks for an output. */
uint64_t output_type_of(uint64_t needs);
uint64_t output_bit_for(uint64_t dtype, uint64_t output_type);

/* For the types that an output may have and that are not integers. */
static inline float round_to(uint64_t type, float value)
{
    if (type == CONVRIG_F16)
        return convrig_f16_to_f32(convrig_f32_to_f16(value));
    return type == CONVRIG_BF16 ? convrig_bf16_to_f32(convrig_f32_to_bf16(value)) : value;
}

#endif
