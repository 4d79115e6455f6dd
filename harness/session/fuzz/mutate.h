/* Shapes that are made from others. */
#ifndef SESSION_FUZZ_MUTATE_H
#define SESSION_FUZZ_MUTATE_H

#include "base/numbers.h"
#include "model/problem.h"

/* Changes a few numbers of `parent`, or takes them from `donor`. */
conv_problem mutate(random_stream *random, const conv_problem *parent, const conv_problem *donor);

/* Halves a few of its sizes until its effort_size is at most `size`, if that can be. The others
 * stay as they are, since a kernel may branch on them. */
conv_problem mutate_to_fit(random_stream *random, const conv_problem *problem, double size);

#endif
