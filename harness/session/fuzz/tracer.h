/* The program's side of one backend's trace: it reads what the kernel did, and keeps the blocks
 * that it has ever reached. */
#ifndef SESSION_FUZZ_TRACER_H
#define SESSION_FUZZ_TRACER_H

#include "base/hash_map.h"
#include "check/runner.h"
#include "runner/trace/trace.h"

typedef struct {
    uint64_t site;
    uint64_t key;       /* the site, with the results of the comparisons before it in its block */
    unsigned relations; /* a bit for each that it met */
    int64_t left[RELATION_COUNT], right[RELATION_COUNT]; /* the closest operands in each */
} comparison;

/* What a kernel did with one shape. Both arrays are sorted. */
typedef struct {
    conv_problem shape;
    uint32_t *blocks;
    comparison *comparisons;
    size_t block_count, comparison_count;
} observation;

const comparison *observation_find(const observation *self, uint64_t site);
void observation_free(observation *self);

/* Start from {0}. It must not be moved while it is attached. */
typedef struct {
    runner *kernel;
    shared_memory memory;
    hash_map reached; /* places */
    uint32_t *places; /* the same, in a list */
} tracer;

bool tracer_attach(tracer *self, runner *kernel, error *err);
void tracer_free(tracer *self);

/* NULL unless the kernel has been loaded and is traced. */
const trace *tracer_trace(const tracer *self);

/* Empties the trace. Its blocks count as reached. */
void tracer_flush(tracer *self);
/* Blocks are always recorded. Comparisons are from here until the collection. */
void tracer_start(tracer *self);
observation tracer_collect(tracer *self, const conv_problem *shape);

#endif
