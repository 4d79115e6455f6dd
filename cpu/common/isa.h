/* Which instruction set's build of a vector loop to run. */
#ifndef CPU_COMMON_ISA_H
#define CPU_COMMON_ISA_H

#include <convrig/backend.h>

#include <stdbool.h>

/* ISA_AVX512_SHAPES runs AVX-512's tile shapes on portable vectors, so that any processor can test
 * them. */
typedef enum { ISA_PORTABLE, ISA_AVX2, ISA_AVX512, ISA_NEON, ISA_AVX512_SHAPES } isa;

#define ISA_OPTIONS "isa=portable,isa=avx2,isa=avx512,isa=neon,isa=avx512-shapes"
#define DOT_PRODUCT_OPTIONS "dot=on,dot=off"

/* Chooses the set that `options` name, or else the best that this processor has. Fails if the
 * processor lacks the named set, and puts the reason in the plan's note. */
bool isa_choose(const char *options, isa *chosen, convrig_plan *plan);

/* The input types whose dot products have an instruction in the set, on this processor. A set that
 * the options name comes without them, unless they also say dot=on. */
uint64_t isa_dot_products(const char *options, isa set);

const char *isa_name(isa set);

#endif
