/* Sampling in rounds. A round takes one sample from each lane, in random order, so that whatever
 * disturbs the machine falls on all alike. */
#ifndef TIMING_LANES_H
#define TIMING_LANES_H

#include "base/numbers.h"
#include "verify/verify.h"

typedef struct {
    verifier *judge;
    bool cold;
    size_t cache_bytes;
    random_stream order;
    int retaken_rounds; /* in the whole case */
} track;

typedef struct {
    track *on;
    entrant *timed;
    int64_t calls; /* in a sample; 0 if the lane is not running */
    double *samples;
    int count;
    bool plain;     /* its kernel cannot be captured in a graph */
    bool throttled; /* in the last sample */
    char note[256]; /* of the last sample, or of the last throttled one that was kept */
    char latest_note[256];
    int throttled_rounds; /* that were kept */
    int retaken_rounds;
} lane;

/* A backend beside its baseline, if it has one. The two are sampled back to back. */
typedef struct {
    lane today, baseline;
    int *set_ends; /* the number of paired rounds so far, after each set */
    int sets;
} lane_pair;

typedef struct {
    int fewest, most;
    double seconds_a_lane;
} round_limits;

/* Starts the lane if `timed`, which may be NULL, has passed and can be timed. */
void lane_start(lane *self, track *on, entrant *timed, double seconds_a_sample);

/* Adds samples to the running lanes, and returns the number of rounds. A lane whose calls go wrong
 * stops, and its entrant fails. A few rounds in which a GPU was throttled are taken again. */
int lanes_run(track *on, lane_pair *pairs, size_t count, round_limits limits);

void lane_pair_free(lane_pair *self);

#endif
