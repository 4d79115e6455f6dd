/* Seeded small shapes, weighted toward the faults that have shipped in real libraries. */
#ifndef SESSION_FUZZ_GENERATE_H
#define SESSION_FUZZ_GENERATE_H

#include "model/problem.h"

/* Case `index` of `seed`. It needs only bits of `allowed`, which has a type and a direction. */
conv_problem fuzz_problem(uint64_t seed, int64_t index, uint64_t allowed);

#endif
