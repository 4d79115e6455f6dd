/* The model as each version of the plug-in interface sees it. The references take the same struct.
 */
#ifndef MODEL_ABI_H
#define MODEL_ABI_H

#include "model/problem.h"

convrig_problem abi_problem(const conv_problem *problem);

/* The bits of `takes` that this version defines. */
uint64_t abi_bits(uint32_t version);

/* What a backend may be given: never a kind of case from after its version. One that lists bits
 * with no meaning, as ~0 does, may be old source built with a new header, so it gets those of
 * version 1. */
uint64_t abi_taken(uint64_t takes, uint32_t version);

/* Continues a hash that is stored, so a problem that a release could state must keep its value. */
uint64_t problem_stable_hash(uint64_t hash, const conv_problem *problem);

#endif
