/* Shapes like the layers of real networks, which kernels have their fast paths for. */
#ifndef SESSION_FUZZ_LAYERS_H
#define SESSION_FUZZ_LAYERS_H

#include "base/numbers.h"
#include "model/problem.h"

/* At its full size, with the types, the direction and the epilogue of `like`. */
conv_problem fuzz_layer(random_stream *random, const conv_problem *like, bool may_have_groups);

#endif
