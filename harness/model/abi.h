/* The model as each version of the plug-in interface sees it. The references take the same struct.
 */
#ifndef MODEL_ABI_H
#define MODEL_ABI_H

#include "model/problem.h"

convrig_problem abi_problem(const conv_problem *problem);

/* The bits of `takes` that this version defines. A backend is never given a later kind of case,
 * even if it lists every bit. */
uint64_t abi_bits(uint32_t version);

/* Continues a hash that is stored, so a problem that a release could state must keep its value. */
uint64_t problem_stable_hash(uint64_t hash, const conv_problem *problem);

#endif
