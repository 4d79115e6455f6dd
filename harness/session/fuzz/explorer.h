/* What the fuzzer has learnt of the backends, and the probes by which it learns of the traced ones.
 *
 * A probe is one checked call with the comparisons recorded. It has no row. One that fails or
 * reaches something new waits to be verified as a case. */
#ifndef SESSION_FUZZ_EXPLORER_H
#define SESSION_FUZZ_EXPLORER_H

#include "session/fuzz/corpus.h"
#include "session/fuzz/goals.h"
#include "session/session.h"

typedef struct {
    tracer tracer;
    goal_list goals;
    int64_t probes;
} fuzz_target;

typedef struct {
    conv_problem shape;
    double effort;   /* less for one that matters more */
    outcome *failed; /* of its probe, or NULL */
    size_t backend;
} waiting_case;

typedef struct {
    session *work;
    fuzz_target *targets; /* for each backend */
    corpus corpus;
    waiting_case *waiting;
    size_t waiting_count;
    hash_map failed_shapes;
    double effort, start, deadline; /* so far; and by the clock */
    int64_t hangs;                  /* of probes */
} explorer;

explorer explorer_create(session *work, double seconds);
void explorer_free(explorer *self);

bool explorer_can_probe(const explorer *self, size_t which);
bool explorer_is_tracing(const explorer *self);

/* Of one case. It grows with the effort so far, so a short run has no long case. */
double explorer_effort_allowed(const explorer *self);
/* Whether that effort should end before the deadline, at the pace so far. */
bool explorer_has_time(const explorer *self, double effort);

/* Returns whether the backend takes the shape. `seen` is the caller's to free. */
bool explorer_probe(explorer *self, size_t which, const conv_problem *shape, observation *seen);

/* Learns from a verified case. Returns whether any backend ran it. */
bool explorer_learn(explorer *self, const candidate *candidates);

/* The most urgent of the waiting cases, or NULL. explorer_take removes it. */
const waiting_case *explorer_peek(const explorer *self);
waiting_case explorer_take(explorer *self);
void waiting_case_free(waiting_case *self);

#endif
