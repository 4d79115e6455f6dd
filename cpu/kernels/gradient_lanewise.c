/* The shapes of the lanewise product. */
#include "kernels/gradient_tile.h"

#define DEFINE_LANEWISE(type, taps, factors)                                                       \
    static void lanewise_##type##_##taps##_##factors(const gradient_tile *tile)                    \
    {                                                                                              \
        multiply_tile((form){taps, factors, true, CONVRIG_##type}, tile);                          \
    }
#define NAME_LANEWISE(type, taps, factors) lanewise_##type##_##taps##_##factors,
#define LANEWISE_SHAPES(F, type)                                                                   \
    F(type, 3, 1) F(type, 5, 1) F(type, 7, 1) F(type, 9, 1) F(type, 3, 2) F(type, 3, 4)

LANEWISE_SHAPES(DEFINE_LANEWISE, F32)
LANEWISE_SHAPES(DEFINE_LANEWISE, F16)
LANEWISE_SHAPES(DEFINE_LANEWISE, BF16)

tile_function *ISA_NAME(lanewise_product)(uint64_t type, int taps, int factors)
{
    static tile_function *const f32[] = {LANEWISE_SHAPES(NAME_LANEWISE, F32)};
    static tile_function *const f16[] = {LANEWISE_SHAPES(NAME_LANEWISE, F16)};
    static tile_function *const bf16[] = {LANEWISE_SHAPES(NAME_LANEWISE, BF16)};
    int shape = factors == 1 ? taps / 2 - 1 : 3 + factors / 2;
    return (type == CONVRIG_F32 ? f32 : type == CONVRIG_F16 ? f16 : bf16)[shape];
}
