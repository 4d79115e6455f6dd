#include "kernels/micro.h"

extern const micro_kernel micro_portable, micro_portable_s16;
extern const micro_kernel micro_avx2, micro_avx2_s16, micro_avx2_u8, micro_avx2_s8;
extern const micro_kernel micro_avx512, micro_avx512_s16, micro_avx512_u8, micro_avx512_s8,
    micro_avx512_bf16;
extern const micro_kernel micro_neon, micro_neon_s16, micro_neon_u8, micro_neon_s8;
extern const micro_kernel micro_avx512_shapes, micro_shapes_s16, micro_shapes_u8, micro_shapes_s8,
    micro_shapes_bf16;

static const micro_kernel *const table[][TERMS_S16_PAIRS + 1] = {
    [ISA_PORTABLE] = {&micro_portable, [TERMS_S16_PAIRS] = &micro_portable_s16},
#ifdef __x86_64__
    [ISA_AVX2] = {&micro_avx2, NULL, &micro_avx2_u8, &micro_avx2_s8, &micro_avx2_s16},
    [ISA_AVX512] = {&micro_avx512, &micro_avx512_bf16, &micro_avx512_u8, &micro_avx512_s8,
                    &micro_avx512_s16},
#elif defined(__aarch64__)
    [ISA_NEON] = {&micro_neon, NULL, &micro_neon_u8, &micro_neon_s8, &micro_neon_s16},
#endif
    [ISA_AVX512_SHAPES] = {&micro_avx512_shapes, &micro_shapes_bf16, &micro_shapes_u8,
                           &micro_shapes_s8, &micro_shapes_s16},
};

const micro_kernel *micro_kernel_for(isa set, uint64_t type, uint64_t dot_products)
{
    switch (type & dot_products) {
    case CONVRIG_BF16:
        return table[set][TERMS_BF16_PAIRS];
    case CONVRIG_U8:
        return table[set][TERMS_U8_QUADS];
    case CONVRIG_S8:
        return table[set][TERMS_S8_QUADS];
    default:
        return table[set][type & INTEGERS ? TERMS_S16_PAIRS : TERMS_F32];
    }
}

const char *micro_kernel_suffix(const micro_kernel *self)
{
#ifdef __aarch64__
    const char *const of_quads = " with I8MM";
#else
    const char *const of_quads = " with VNNI";
#endif
    const char *const suffixes[] = {"", " with BF16", of_quads, of_quads, " in s16"};
    return suffixes[self->format];
}
