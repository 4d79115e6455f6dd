/* Vectors to and from the 8-bit integers. */
#ifndef CPU_KERNELS_BYTES_H
#define CPU_KERNELS_BYTES_H

#include "kernels/vector.h"

typedef uint8_t vector_u8 __attribute__((vector_size(LANES), aligned(1), may_alias));
typedef int8_t vector_s8 __attribute__((vector_size(LANES), aligned(1), may_alias));

SPECIALISED vector_mask load_bytes(uint64_t type, const void *tensor, int64_t index)
{
    const void *bytes = (const uint8_t *)tensor + index;
#if defined(__AVX512F__)
    __m128i all = _mm_loadu_si128(bytes);
    return (vector_mask)(type == CONVRIG_S8 ? _mm512_cvtepi8_epi32(all)
                                            : _mm512_cvtepu8_epi32(all));
#elif defined(__AVX2__)
    __m128i all = _mm_loadl_epi64(bytes);
    return (vector_mask)(type == CONVRIG_S8 ? _mm256_cvtepi8_epi32(all)
                                            : _mm256_cvtepu8_epi32(all));
#else
    return type == CONVRIG_S8 ? __builtin_convertvector(*(const vector_s8 *)bytes, vector_mask)
                              : __builtin_convertvector(*(const vector_u8 *)bytes, vector_mask);
#endif
}

/* Stores the low byte of each lane. */
SPECIALISED void store_bytes(void *tensor, int64_t index, vector_mask values)
{
    void *bytes = (uint8_t *)tensor + index;
#if defined(__AVX512F__)
    _mm_storeu_si128(bytes, _mm512_cvtepi32_epi8((__m512i)values));
#elif defined(__AVX2__)
    __m256i low = _mm256_shuffle_epi8((__m256i)values, _mm256_set1_epi32(0x0c080400));
    _mm_storel_epi64(
        bytes, _mm_unpacklo_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1)));
#else
    *(vector_u8 *)bytes = __builtin_convertvector(values, vector_u8);
#endif
}

/* As convrig_quantize does, in the low byte of each lane. `lowest` is the type's least value less
 * the zero point. */
SPECIALISED vector_mask quantize(vector value, float lowest, int zero_point)
{
    /* Adding this rounds to a whole number, and leaves it in the low bits. */
    const float rounder = 0x1.8p23f;
    return (vector_mask)(at_most(at_least(value, lowest), lowest + UINT8_MAX) + rounder) +
           zero_point;
}

/* Twice a vector's worth of bytes, less their zero point, as terms of two s16. */
SPECIALISED vector load_s16_pairs(uint64_t type, const void *tensor, int64_t index, int zero_point)
{
    typedef int16_t halves __attribute__((vector_size(LANES * 4)));
    typedef uint8_t u8_pairs __attribute__((vector_size(LANES * 2), aligned(1), may_alias));
    typedef int8_t s8_pairs __attribute__((vector_size(LANES * 2), aligned(1), may_alias));
    const void *bytes = (const uint8_t *)tensor + index;
    halves wide = type == CONVRIG_S8 ? __builtin_convertvector(*(const s8_pairs *)bytes, halves)
                                     : __builtin_convertvector(*(const u8_pairs *)bytes, halves);
    return (vector)(wide - (int16_t)zero_point);
}

#endif
