/* The parts of a history, and which rows of different runs measure the same thing. */
#ifndef RESULTS_SERIES_H
#define RESULTS_SERIES_H

#include "results/results.h"

typedef struct {
    char *label;
    double started; /* 0 if unknown */
    size_t order;   /* in which it was read */
    bool timed, cold;
    uint32_t rows[FINDING_COUNT];
} history_run;

typedef struct {
    uint64_t subject; /* the case, the backend and the threads */
    uint32_t run, series, source, row;
    uint32_t host, device, code, baseline_code; /* numbers for the texts; 0 for none */
    float median_us;                            /* NaN if it was not timed */
    float ratio, low, high;                     /* to an interleaved baseline, or NaN */
    float step;                                 /* the new level over the old, or 0 */
    float accepted_change; /* the ratio, if it had changed and then became the baseline; or 0 */
    float carried;         /* its baseline's time over the series' first baseline's */
    bool accepted, new_baseline;
    uint8_t finding;
} history_point;

/* Oldest first. */
typedef struct {
    history_point *points;
    size_t count;
    const history_point *latest;
} history_series;

typedef struct {
    char *path;
    results *kept; /* if it cannot be read twice, as a pipe */
    size_t rows;
} history_source;

/* Start from {0}. */
typedef struct {
    history_source *sources;
    history_run *runs; /* oldest first, once finished */
    history_point *points;
    history_series *series; /* once finished, one for each of the latest rows */
    size_t source_count, point_count, series_count;
    hash_map run_keys, texts;
} history;

/* Sorts the runs and the points, and fills `series` with all of them. */
void history_form_series(history *self);

#endif
