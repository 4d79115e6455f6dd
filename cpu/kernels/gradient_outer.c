/* The shapes of the outer product, for the format of terms that this is compiled for. */
#include "kernels/gradient_tile.h"

/* A shape that the registers cannot hold is never asked for, and compiles to nothing. */
#define DEFINE_OUTER(vectors, factors)                                                             \
    static void outer_##vectors##_##factors(const gradient_tile *tile)                             \
    {                                                                                              \
        if ((vectors) * (factors) <= SUM_REGISTERS)                                                \
            multiply_tile((form){vectors, factors, false, CONVRIG_F32}, tile);                     \
    }
#define NAME_OUTER(vectors, factors) outer_##vectors##_##factors,

// clang-format off
#define UP_TO_8(F, v) F(v, 1) F(v, 2) F(v, 3) F(v, 4) F(v, 5) F(v, 6) F(v, 7) F(v, 8)
#define UP_TO_12(F, v) UP_TO_8(F, v) F(v, 9) F(v, 10) F(v, 11) F(v, 12)
#define UP_TO_16(F, v) UP_TO_12(F, v) F(v, 13) F(v, 14) F(v, 15) F(v, 16)
// clang-format on

UP_TO_16(DEFINE_OUTER, 1)
UP_TO_12(DEFINE_OUTER, 2)
UP_TO_8(DEFINE_OUTER, 3)

tile_function *ISA_NAME(outer_product)(int vectors, int factors)
{
    static tile_function *const shapes[OUTER_VECTORS][CONVRIG_C0] = {
        {UP_TO_16(NAME_OUTER, 1)}, {UP_TO_12(NAME_OUTER, 2)}, {UP_TO_8(NAME_OUTER, 3)}};
    return shapes[vectors - 1][factors - 1];
}
