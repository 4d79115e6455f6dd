/* Which instruction set's build of a vector loop to run. */
#ifndef CPU_COMMON_ISA_H
#define CPU_COMMON_ISA_H

#include <convrig/backend.h>

#include <stdbool.h>

/* The last is AVX-512's tile shapes on portable vectors, which tests its logic on any processor. */
typedef enum { ISA_PORTABLE, ISA_AVX2, ISA_AVX512, ISA_AVX512_SHAPES } isa;

#define ISA_OPTIONS "isa=portable,isa=avx2,isa=avx512,isa=avx512-shapes"

/* The set that `options` name, or the best that this processor has. Fails, with the reason in the
 * plan's note, if it lacks the one named. */
bool isa_choose(const char *options, isa *chosen, convrig_plan *plan);

const char *isa_name(isa set);

#endif
