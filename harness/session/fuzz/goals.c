#include "session/fuzz/goals.h"

#include "session/fuzz/effort.h"

#include <stdlib.h>

enum { MOST_ATTEMPTS = 8 };
static const double SMALL_SIZE = 1e5;

static void keep_shape(goal *self, const comparison *seen, const conv_problem *shape)
{
    double size = effort_size(shape), gap = INFINITY;
    for (relation is = 0; is < RELATION_COUNT; is++)
        if (seen->relations >> is & 1)
            gap = fmin(gap, (double)llabs(seen->left[is] - seen->right[is]));
    if (size <= fmax(2 * self->least_size, SMALL_SIZE)) {
        self->recent = *shape;
        self->closest = gap <= self->least_gap ? *shape : self->closest;
        self->least_gap = fmin(gap, self->least_gap);
    }
    self->cheapest = size < self->least_size ? *shape : self->cheapest;
    self->least_size = fmin(size, self->least_size);
}

void goals_add(goal_list *self, const observation *seen, bool failed)
{
    for (size_t i = 0; i < seen->comparison_count; i++) {
        const comparison *each = &seen->comparisons[i];
        size_t count = self->keys.count, index = hash_map_add(&self->keys, each->key);
        if (index == count) {
            self->items = alloc_grow(self->items, count, sizeof *self->items);
            self->items[index] = (goal){each->site, each->key, .effort_needed = INFINITY,
                                        .least_size = INFINITY, .least_gap = INFINITY};
        }
        goal *known = &self->items[index];
        known->relations |= each->relations;
        if (!failed && !goal_is_met(known))
            keep_shape(known, each, &seen->shape);
    }
}

bool goal_is_met(const goal *self)
{
    return self->relations == (1u << RELATION_COUNT) - 1;
}

/* One that has met equality and one side of it is most often a loop's, which has no other side. */
static int rank_of(const goal *self, double effort_allowed)
{
    int attempts = self->effort_needed <= effort_allowed ? 1 : self->attempts;
    if (goal_is_met(self) || isinf(self->least_size) || attempts >= MOST_ATTEMPTS)
        return INT_MAX;
    bool like_a_loop = self->relations >> EQUAL & 1 && self->relations != 1u << EQUAL;
    return attempts + (like_a_loop ? 2 : 0);
}

size_t goals_choose(const goal_list *self, double effort_allowed)
{
    size_t best = KEY_ABSENT;
    int best_rank = INT_MAX;
    for (size_t i = 0; i < self->keys.count; i++) {
        int rank = rank_of(&self->items[i], effort_allowed);
        if (rank < best_rank || (rank == best_rank && best != KEY_ABSENT &&
                                 self->items[i].least_size < self->items[best].least_size)) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

void goals_free(goal_list *self)
{
    hash_map_free(&self->keys);
    free(self->items);
}
