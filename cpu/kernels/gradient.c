#include "kernels/gradient.h"

extern const gradient_kernels gradient_kernels_portable, gradient_kernels_avx2,
    gradient_kernels_avx512, gradient_kernels_avx512_shapes, gradient_kernels_neon;

const gradient_kernels *gradient_kernels_for(isa set)
{
#ifdef __x86_64__
    if (set == ISA_AVX2)
        return &gradient_kernels_avx2;
    if (set == ISA_AVX512)
        return &gradient_kernels_avx512;
#elif defined(__aarch64__)
    if (set == ISA_NEON)
        return &gradient_kernels_neon;
#endif
    return set == ISA_AVX512_SHAPES ? &gradient_kernels_avx512_shapes : &gradient_kernels_portable;
}

outer_shapes outer_product_avx512_bf16, outer_product_shapes_bf16;

outer_shapes *outer_product_of_pairs(isa set)
{
#ifdef __x86_64__
    if (set == ISA_AVX512)
        return outer_product_avx512_bf16;
#endif
    return set == ISA_AVX512_SHAPES ? outer_product_shapes_bf16 : NULL;
}
