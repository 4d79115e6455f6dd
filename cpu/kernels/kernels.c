#include "kernels/kernels.h"

extern const kernel_set kernels_portable, kernels_avx2, kernels_avx512, kernels_avx512_shapes,
    kernels_neon;

const kernel_set *kernels_for(isa set)
{
#ifdef __x86_64__
    if (set == ISA_AVX2)
        return &kernels_avx2;
    if (set == ISA_AVX512)
        return &kernels_avx512;
#elif defined(__aarch64__)
    if (set == ISA_NEON)
        return &kernels_neon;
#endif
    return set == ISA_AVX512_SHAPES ? &kernels_avx512_shapes : &kernels_portable;
}
