/* Times the candidates of a case that passed, and compares them with their baselines. */
#ifndef TIMING_ROUNDS_H
#define TIMING_ROUNDS_H

#include "timing/retime.h"
#include "timing/sets.h"

struct roofs;

typedef struct {
    int rounds; /* 0 for as many as fit a short time */
    bool cold;
    size_t cache_bytes;
    const char *relative_to;           /* a backend's label, or NULL */
    const baseline_settings *baseline; /* NULL if the run has none */
    struct roofs *roofs;
    const bool *swept; /* for each candidate: it is one of a backend's combinations of options */
} timing_settings;

/* Of one candidate. Times are in seconds a call. */
typedef struct {
    double *samples; /* the caller's to free */
    int count;       /* 0 if it was not timed */
    int64_t calls;   /* in each sample */
    bool cold;
    bool throttled; /* its GPU was, in rounds that were kept */
    sample_summary time;
    sample_summary speedup; /* 0 if there is nothing to compare with */
    baseline_result versus;
    bool dropped, chosen; /* among its backend's combinations */
    retiming again;       /* of a chosen one, its runner-up and the peer */
} measurement;

/* Call it straight after verify_case. baselines[i] is NULL where candidates[i] has none. A
 * candidate whose timed calls go wrong fails. `measured` starts zeroed. */
void time_case(verifier *checker, const timing_settings *settings, candidate *candidates,
               candidate *const *baselines, size_t count, measurement *measured);

#endif
