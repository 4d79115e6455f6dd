/* Finds shapes at which a comparison of a traced kernel comes out another way.
 *
 * It needs no model of what the operands are. It changes each number of a shape that reaches the
 * comparison, sees how the operands follow, and steps toward equality and past it. */
#ifndef SESSION_FUZZ_SOLVER_H
#define SESSION_FUZZ_SOLVER_H

#include "session/fuzz/explorer.h"

/* One for each backend. Start from the first three members. */
typedef struct {
    explorer *explorer;
    size_t backend;
    random_stream random;

    hash_map probed;            /* shapes, since most goals start from the same few */
    observation **observations; /* for each of them */
    size_t bytes;
} solver;

bool solver_has_goal(const solver *self);
/* One attempt at the most promising goal. The explorer keeps what its probes find. */
void solver_attempt(solver *self);
void solver_free(solver *self);

#endif
