#include "session/traits/trait.h"

#include "base/alloc.h"
#include "base/numbers.h"

#include <stdlib.h>

bool trait_holds(const trait *self, const conv_problem *problem)
{
    return self->kind->holds(self, problem);
}

void trait_list_offer(trait_list *list, trait next, const conv_problem *problem)
{
    if (!trait_holds(&next, problem))
        return;
    list->items = alloc_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = next;
}

void trait_list_narrow(trait_list *list, const conv_problem *problem)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (trait_holds(&list->items[i], problem))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

trait_list traits_of(const conv_problem *problem)
{
    trait_list list = {0};
    traits_add_features(&list, problem);
    traits_add_sizes(&list, problem);
    return list;
}

static void keep_flipped(const trait *self, problem_list *variants)
{
    size_t kept = 0;
    for (size_t i = 0; i < variants->count; i++)
        if (!trait_holds(self, &variants->items[i]))
            variants->items[kept++] = variants->items[i];
    variants->count = kept;
}

/* Starts from the flip that lost the least work, and does nothing if that lost none. */
static void add_regrown(const conv_problem *problem, problem_list *flips)
{
    conv_problem largest = flips->items[0];
    for (size_t i = 1; i < flips->count; i++)
        if (problem_flops(&flips->items[i]) > problem_flops(&largest))
            largest = flips->items[i];
    int64_t factor = divide_up(problem_flops(problem), problem_flops(&largest));
    for (size_id which = 0; factor > 1 && which < SIZE_COUNT; which++)
        if (which != SIZE_GROUPS && has_size(problem, which))
            problem_list_add(flips, with_size(largest, which, factor * size_of(&largest, which)));
}

problem_list trait_flips(const trait *self, const conv_problem *problem)
{
    problem_list flips = {0};
    self->kind->vary(self, problem, &flips);
    keep_flipped(self, &flips);
    if (flips.count)
        add_regrown(problem, &flips);
    keep_flipped(self, &flips);
    return flips;
}
