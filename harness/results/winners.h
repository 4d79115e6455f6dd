/* Which combination of a backend's options is the fastest on each layer, from rows alone. */
#ifndef RESULTS_WINNERS_H
#define RESULTS_WINNERS_H

#include "results/results.h"
#include "results/times.h"

typedef struct {
    const result_row **rows; /* one for each combination; the timed ones first, by their medians */
    size_t count, timed;
    const result_row *best; /* NULL if none was timed */
    const result_row *peer; /* NULL unless that was timed */
    size_t ties;            /* how many others `best` does not beat; it wins only with none */
} tuned_layer;

bool layer_is_tied_with(const tuned_layer *self, const result_row *other);

/* One backend's combinations, on one suite and type of one run. */
typedef struct {
    short_text name;
    tuned_layer *layers;
    size_t count;
    hash_map combinations;
    bool swept; /* and not listed one by one */
} tuning;

typedef struct {
    tuning *items;
    size_t count;
} tuning_list;

/* Of the backends that have several combinations, and some times. It points into `rows`. */
tuning_list tunings_find(const result_row *rows, size_t count);
void tunings_free(tuning_list *list);

/* Among the rows of a case that has just run, it turns `chosen` into `winner` where that holds. */
void tunings_mark_winners(result_row *rows, size_t count);

/* Of the best on each layer: on all that have one, or on those that the peer ran too. */
time_sum tuning_best_total(const tuning *self, bool beside_peer);
/* The peer's, on those. */
time_sum tuning_peer_total(const tuning *self);
/* A row of the combination with the least total over those layers, or NULL if none ran them all. */
const result_row *tuning_best_single(const tuning *self, bool beside_peer, time_sum *total);

/* What follows the backend's name and its colon. */
const char *row_options(const result_row *row);

#endif
