#include "session/fuzz/tracer.h"

#include <stdlib.h>

/* Compilers turn `a && b` into two comparisons and one branch. The results of this many neighbours
 * tell a comparison's occurrences apart, so that the solver tries their combinations. */
enum { NEIGHBOURS = 3 };

static uint32_t place_of(const comparison *self)
{
    return (uint32_t)self->site;
}

static int by_site(const void *left, const void *right)
{
    const comparison *a = left, *b = right;
    if (place_of(a) != place_of(b))
        return place_of(a) < place_of(b) ? -1 : 1;
    return (a->site > b->site) - (a->site < b->site);
}

static int by_place(const void *left, const void *right)
{
    const uint32_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

const comparison *observation_find(const observation *self, uint64_t site)
{
    return bsearch(&(comparison){site}, self->comparisons, self->comparison_count,
                   sizeof(comparison), by_site);
}

void observation_free(observation *self)
{
    free(self->blocks);
    free(self->comparisons);
}

bool tracer_attach(tracer *self, runner *kernel, error *err)
{
    if (!shared_memory_reserve(&self->memory, sizeof(trace), err))
        return false;
    runner_restart(kernel);
    kernel->trace = &self->memory;
    self->kernel = kernel;
    return true;
}

void tracer_free(tracer *self)
{
    if (self->kernel) {
        runner_restart(self->kernel);
        self->kernel->trace = NULL;
    }
    shared_memory_free(&self->memory);
    hash_map_free(&self->reached);
    free(self->places);
}

const trace *tracer_trace(const tracer *self)
{
    const trace *shared = (const trace *)self->memory.pages;
    return shared && shared->library_count ? shared : NULL;
}

static void collect_blocks(tracer *self, trace *shared, observation *seen)
{
    size_t count = (size_t)min64(shared->block_count, MOST_BLOCKS);
    seen->blocks = alloc_zeroed(count, sizeof *seen->blocks);
    for (size_t i = 0; i < count; i++) {
        uint32_t *slot = &shared->blocks[shared->used_blocks[i] % BLOCK_SLOTS], place = *slot;
        *slot = 0;
        if (!place)
            continue;
        seen->blocks[seen->block_count++] = place;
        size_t known = self->reached.count;
        if (hash_map_is_new(&self->reached, place)) {
            self->places = alloc_grow(self->places, known, sizeof *self->places);
            self->places[known] = place;
        }
    }
    shared->block_count = 0;
    qsort(seen->blocks, seen->block_count, sizeof *seen->blocks, by_place);
}

static comparison unpack(const traced_comparison *packed)
{
    comparison read = {packed->site};
    for (relation is = 0; is < RELATION_COUNT; is++) {
        if (!packed->closest[is])
            continue;
        read.relations |= 1u << is;
        read.left[is] = operands_left(packed->closest[is]);
        read.right[is] = read.left[is] + (EQUAL - (int)is) * operands_distance(packed->closest[is]);
    }
    return read;
}

static void collect_comparisons(trace *shared, observation *seen)
{
    size_t count = (size_t)min64(shared->comparison_count, MOST_COMPARISONS);
    seen->comparisons = alloc_zeroed(count, sizeof *seen->comparisons);
    for (size_t i = 0; i < count; i++) {
        traced_comparison *slot =
            &shared->comparisons[shared->used_comparisons[i] % COMPARISON_SLOTS];
        comparison read = unpack(slot);
        *slot = (traced_comparison){0};
        if (read.relations)
            seen->comparisons[seen->comparison_count++] = read;
    }
    shared->comparison_count = 0;
    shared->comparing = false;
    qsort(seen->comparisons, seen->comparison_count, sizeof *seen->comparisons, by_site);
}

static void set_keys(observation *seen)
{
    uint64_t before = 0;
    size_t block = 0;
    for (size_t i = 0; i < seen->comparison_count; i++) {
        comparison *each = &seen->comparisons[i];
        for (; block < seen->block_count && seen->blocks[block] < place_of(each); block++)
            before = 0;
        bool is_switch = each->site != place_of(each);
        each->key = random_at(random_at(each->site, 0), is_switch ? 0 : before);
        before = (before << RELATION_COUNT | each->relations) % (1u << NEIGHBOURS * RELATION_COUNT);
    }
}

observation tracer_collect(tracer *self, const conv_problem *shape)
{
    observation seen = {*shape};
    collect_blocks(self, (trace *)self->memory.pages, &seen);
    collect_comparisons((trace *)self->memory.pages, &seen);
    set_keys(&seen);
    return seen;
}

void tracer_flush(tracer *self)
{
    observation seen = tracer_collect(self, &(conv_problem){0});
    observation_free(&seen);
}

void tracer_start(tracer *self)
{
    tracer_flush(self);
    ((trace *)self->memory.pages)->comparing = true;
}
