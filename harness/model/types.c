#include "model/types.h"

#include <float.h>

const named_value dtype_names[] = {
    {"f32", CONVRIG_F32, &(const type_limits){24, 0x1p-24, 0x1p-149, FLT_MAX}},
    {"f16", CONVRIG_F16, &(const type_limits){11, 0x1p-11, 0x1p-24, 65504}},
    {"bf16", CONVRIG_BF16, &(const type_limits){8, 0x1p-8, 0x1p-133, 0x1.fep127}},
    {NULL},
};

type_limits limits_of(uint64_t type)
{
    return *(const type_limits *)named_row(dtype_names, type)->facts;
}
