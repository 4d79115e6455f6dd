#include "session/shard.h"

#include "model/abi.h"
#include "model/roles.h"

#include <stdlib.h>

/* The rough speeds of a run on a few cores. Only their proportions matter. */
static const double SECONDS_A_CASE = 0.1, FLOPS_A_SECOND = 2e9, BYTES_A_SECOND = 1e8;

typedef struct {
    double cost;
    size_t index;
    bool is_new_kind;
} costed_case;

static int costliest_first(const void *left, const void *right)
{
    const costed_case *a = left, *b = right;
    /* So a backend that takes no new kind has shards that are even, and none that is empty. */
    if (a->is_new_kind != b->is_new_kind)
        return a->is_new_kind ? 1 : -1;
    if (a->cost != b->cost)
        return a->cost < b->cost ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

/* Gives each case, from the costliest down, to the shard that has the least so far. */
static bool *cases_of(shard_choice shard, const case_list *whole)
{
    costed_case *order = alloc_zeroed(whole->count, sizeof *order);
    for (size_t i = 0; i < whole->count; i++) {
        const conv_problem *problem = &whole->items[i].problem;
        order[i] = (costed_case){SECONDS_A_CASE + (double)problem_flops(problem) / FLOPS_A_SECOND +
                                     problem_bytes(problem) / BYTES_A_SECOND,
                                 i, problem_needs(problem) & ~abi_bits(1)};
    }
    qsort(order, whole->count, sizeof *order, costliest_first);
    double *loads = alloc_zeroed((size_t)shard.count, sizeof *loads);
    bool *own = alloc_zeroed(whole->count, sizeof *own);
    for (const costed_case *next = order; next < order + whole->count; next++) {
        int64_t lightest = 0;
        for (int64_t other = 1; other < shard.count; other++)
            if (loads[other] < loads[lightest])
                lightest = other;
        loads[lightest] += next->cost;
        own[next->index] = lightest == shard.index;
    }
    free(loads);
    free(order);
    return own;
}

case_list shard_split(shard_choice shard, case_list *cases)
{
    case_list own = {0}, others = {0};
    if (!shard.count)
        return others;
    bool *is_own = cases_of(shard, cases);
    for (size_t i = 0; i < cases->count; i++) {
        const conv_case *item = &cases->items[i];
        case_list_add(is_own[i] ? &own : &others, item->suite, item->name, &item->problem,
                      item->count)
            ->few_trials = item->few_trials;
    }
    free(is_own);
    case_list_free(cases);
    *cases = own;
    return others;
}
