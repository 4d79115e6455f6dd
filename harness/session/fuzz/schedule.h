/* Chooses the fuzzer's next case. Each source of shapes gets a fixed share of the effort. */
#ifndef SESSION_FUZZ_SCHEDULE_H
#define SESSION_FUZZ_SCHEDULE_H

#include "session/fuzz/solver.h"

typedef enum {
    FROM_GENERATOR,
    FROM_LAYERS,
    FROM_MUTATION,
    FROM_SOLVER,
    FROM_WAITING,
    SOURCE_COUNT
} shape_source;

typedef struct {
    explorer *explorer;
    solver *solvers; /* for each backend */
    uint64_t allowed;
    random_stream random;
    int64_t generated, attempts;
    double spent[SOURCE_COUNT];
    shape_source source; /* of the latest shape */
    double effort_before;
    hash_map verified;
    int64_t fruitless; /* draws since the last case that ran */
} schedule;

/* Its cases need only bits of `allowed`. */
schedule schedule_create(explorer *knowledge, uint64_t allowed);
void schedule_free(schedule *self);

/* The backends have long taken no new shape. */
bool schedule_is_exhausted(const schedule *self);
/* False if it is exhausted, or time is up. Free `next` after use. */
bool schedule_next(schedule *self, waiting_case *next);
/* After that case. */
void schedule_record(schedule *self, bool ran);

#endif
