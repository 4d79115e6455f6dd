#include "model/types.h"

#include <float.h>

#define OF_INTEGERS (INTEGER_TYPES | CONVRIG_F32)
#define OF_FP8 (CONVRIG_BF16 | CONVRIG_F16 | CONVRIG_F32)

const named_value type_names[] = {
    {"s32", CONVRIG_S32, &(const type_limits){31, 0x1p-31, 1, INT32_MAX, INT32_MIN}},
    {"f32", CONVRIG_F32,
     &(const type_limits){24, 0x1p-24, 0x1p-149, FLT_MAX, -FLT_MAX, CONVRIG_F32}},
    {"f16", CONVRIG_F16,
     &(const type_limits){11, 0x1p-11, 0x1p-24, 65504, -65504, CONVRIG_F16 | CONVRIG_F32}},
    {"bf16", CONVRIG_BF16,
     &(const type_limits){8, 0x1p-8, 0x1p-133, 0x1.fep127, -0x1.fep127,
                          CONVRIG_BF16 | CONVRIG_F32}},
    {"s8", CONVRIG_S8, &(const type_limits){7, 0x1p-7, 1, INT8_MAX, INT8_MIN, OF_INTEGERS}},
    {"u8", CONVRIG_U8, &(const type_limits){8, 0x1p-8, 1, UINT8_MAX, 0, OF_INTEGERS}},
    {"e4m3", CONVRIG_E4M3, &(const type_limits){4, 0x1p-4, 0x1p-9, 448, -448, OF_FP8}},
    {"e5m2", CONVRIG_E5M2, &(const type_limits){3, 0x1p-3, 0x1p-16, 57344, -57344, OF_FP8}},
    {NULL},
};

type_limits limits_of(uint64_t type)
{
    return *(const type_limits *)named_row(type_names, type)->facts;
}

uint64_t output_type_of(uint64_t needs)
{
    return convrig_output_type(&(convrig_problem){.needs = needs});
}

uint64_t output_bit_for(uint64_t dtype, uint64_t output_type)
{
    if (output_type == output_type_of(dtype))
        return 0;
    return output_type == CONVRIG_F16  ? CONVRIG_F16_OUTPUT
           : output_type == CONVRIG_S8 ? CONVRIG_S8_OUTPUT
           : output_type == CONVRIG_U8 ? CONVRIG_U8_OUTPUT
                                       : CONVRIG_F32_OUTPUT;
}
