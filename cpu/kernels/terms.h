/* The products of the term_format that this file is being compiled for. A vector only carries their
 * bits: each lane is a term of weights, or a sum, which may be an integer. */
#ifndef CPU_KERNELS_TERMS_H
#define CPU_KERNELS_TERMS_H

#include "kernels/micro.h"
#include "kernels/vector.h"

#ifndef FORMAT
#define FORMAT TERMS_F32
#endif

enum {
    IS_F32 = FORMAT == TERMS_F32,
    IS_INTEGER = !IS_F32 && FORMAT != TERMS_BF16_PAIRS,
    TERM_VALUES = IS_F32                                                 ? 1
                  : FORMAT == TERMS_U8_QUADS || FORMAT == TERMS_S8_QUADS ? 4
                                                                         : 2,
    BLOCK_TERMS = IS_F32 || FORMAT == TERMS_S16_PAIRS ? CONVRIG_C0 : CONVRIG_C0 / 2,
    /* Pairs of s16 need a register for their product, which AVX2 can spare only from a narrow tile.
     */
    WIDEST_PANEL = FORMAT == TERMS_S16_PAIRS && SUM_REGISTERS <= 12 ? 2 : PANEL_VECTORS,
};

SPECIALISED vector broadcast_term(const float *from)
{
    typedef uint32_t word __attribute__((may_alias));
    if (IS_F32)
        return broadcast(from);
    vector_bits bits = *(const word *)from + (vector_bits){0};
    /* VNNI wants its inputs unsigned. */
    return (vector)(FORMAT == TERMS_S8_QUADS ? bits ^ 0x80808080u : bits);
}

/* Value `index` of each lane, where it has `bits` bits. */
SPECIALISED vector_bits signed_value(vector terms, int index, int bits)
{
    return (vector_bits)((vector_mask)((vector_bits)terms << (32 - bits * (index + 1))) >>
                         (32 - bits));
}

SPECIALISED vector flush_subnormals(vector value)
{
    return (vector)((vector_mask)value & (((vector_mask)value & 0x7f800000) != 0));
}

/* Without the instruction, this does as it does, so that any processor can test what is around it.
 */
SPECIALISED vector add_bf16_pairs(vector x, vector w, vector sum)
{
#ifdef __AVX512BF16__
    __asm__ volatile("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(x), "v"(w));
#else
    for (int i = 1; i >= 0; i--)
        sum = flush_subnormals(flush_subnormals(sum) +
                               flush_subnormals((vector)(signed_value(x, i, 16) << 16)) *
                                   flush_subnormals((vector)(signed_value(w, i, 16) << 16)));
#endif
    return sum;
}

SPECIALISED vector add_byte_quads(vector x, vector w, vector sum)
{
#if defined(__AVX512VNNI__)
    __asm__ volatile("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(x), "v"(w));
#elif defined(__AVXVNNI__)
    __asm__ volatile("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(x), "x"(w));
#else
    for (int i = 0; i < 4; i++)
        sum = (vector)((vector_bits)sum + (signed_value(x, i, 8) & 0xff) * signed_value(w, i, 8));
#endif
    return sum;
}

/* Unlike the product of bytes that x86 has without VNNI, this cannot saturate. */
SPECIALISED vector add_s16_pairs(vector x, vector w, vector sum)
{
#ifdef __AVX2__
    vector products;
    __asm__ volatile("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
                     : "+v"(sum), "=&v"(products)
                     : "v"(x), "v"(w));
#else
    for (int i = 0; i < 2; i++)
        sum = (vector)((vector_bits)sum + signed_value(x, i, 16) * signed_value(w, i, 16));
#endif
    return sum;
}

SPECIALISED vector add_products(vector x, vector w, vector sum)
{
    return IS_F32                       ? multiply_add(x, w, sum)
           : FORMAT == TERMS_BF16_PAIRS ? add_bf16_pairs(x, w, sum)
           : FORMAT == TERMS_S16_PAIRS  ? add_s16_pairs(x, w, sum)
                                        : add_byte_quads(x, w, sum);
}

SPECIALISED vector rectify_sum(vector sum)
{
    return IS_INTEGER ? (vector)((vector_mask)sum & ((vector_mask)sum > 0)) : rectify(sum);
}

/* The instruction flushes subnormals, as the products have already. */
SPECIALISED void store_flushed_bf16(void *to, vector value)
{
#ifdef __AVX512BF16__
    *(vector_words *)to = (vector_words)_mm512_cvtneps_pbh(value);
#else
    *(vector_words *)to = narrow_bf16(flush_subnormals(value));
#endif
}

#endif
