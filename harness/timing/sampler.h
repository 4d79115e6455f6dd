/* Sampling in rounds. A round takes one sample from each sampler, in random order, so that whatever
 * disturbs the machine affects all equally. */
#ifndef TIMING_SAMPLER_H
#define TIMING_SAMPLER_H

#include "base/numbers.h"
#include "check/verify.h"

/* What the samplers of one case have in common. */
typedef struct {
    verifier *verifier;
    bool cold;
    size_t cache_bytes;
    random_stream order, checks;
    int retaken_rounds; /* in the whole case */
} sampling;

/* Collects the samples of one candidate. */
typedef struct {
    sampling *shared;
    candidate *timed;
    int64_t calls;   /* in a sample; 0 if the sampler is not running */
    double *samples; /* the caller's to free */
    int count;
    bool swept;     /* it is one of a backend's combinations of options */
    bool dropped;   /* from the rounds, as slower than another of those; it keeps its samples */
    bool plain;     /* its kernel cannot be captured in a graph */
    bool throttled; /* in the last sample */
    char note[256]; /* of the last sample, or of the last throttled one that was kept */
    char latest_note[256];
    int throttled_rounds; /* that were kept */
    int retaken_rounds;
    double fastest_checked; /* call so far, in seconds; infinite if there was none */
    double fastest_stretch; /* a call, of the timed ones on either side of a checked one */
} sampler;

/* A backend beside its baseline, if it has one. The two are sampled back to back. */
typedef struct {
    sampler today, baseline;
} sampler_pair;

typedef struct {
    int fewest, most;
    double seconds_each;
} round_limits;

/* Starts the sampler if `timed`, which may be NULL, has passed and can be timed. */
void sampler_start(sampler *self, sampling *shared, candidate *timed, double seconds_a_sample);

/* It has been running, and its candidate has not failed. */
bool sampler_has_samples(const sampler *self);

/* A warm sample that is not recorded, with a checked call after several timed ones. With
 * `negated` all of that call's data is new. False if the candidate has failed. */
bool sampler_take_checked(sampler *self, bool negated, sample_result *result);

/* Adds samples to the running samplers, and returns the number of rounds. A sampler whose calls go
 * wrong stops, and its candidate fails. A few rounds in which a GPU was throttled are taken again.
 */
int samplers_run(sampling *shared, sampler_pair *pairs, size_t count, round_limits limits);

#endif
