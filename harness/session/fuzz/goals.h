/* The comparisons of one kernel that have not yet come out less, equal and greater. */
#ifndef SESSION_FUZZ_GOALS_H
#define SESSION_FUZZ_GOALS_H

#include "session/fuzz/tracer.h"

typedef struct {
    uint64_t site, key;
    unsigned relations; /* that it has met */
    int attempts;
    double effort_needed; /* of a case that an attempt could not afford, or infinity */

    /* Shapes that reach it. The two numbers are infinite while all such shapes have failed. */
    conv_problem cheapest, closest, recent;
    double least_size, least_gap;
} goal;

/* Start from {0}. */
typedef struct {
    hash_map keys;
    goal *items;
} goal_list;

/* A shape that fails counts for the relations, but is no start for an attempt. */
void goals_add(goal_list *self, const observation *seen, bool failed);
bool goal_is_met(const goal *self);

/* The index of the most promising one, or KEY_ABSENT. */
size_t goals_choose(const goal_list *self, double effort_allowed);

void goals_free(goal_list *self);

#endif
