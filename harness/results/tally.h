/* Counts rows as they come, and gives the exit code. This is the one rule, for a run and for its
 * stored or merged rows alike, so it goes by nothing but what a CSV holds. */
#ifndef RESULTS_TALLY_H
#define RESULTS_TALLY_H

#include "base/hash_map.h"
#include "results/findings.h"

typedef struct {
    char *label;
    bool named;                 /* by --backend */
    bool swept, is_peer;        /* it is a combination of a list; it is --relative-to */
    bool may_take_other_shards; /* so its rows here do not show that it takes none */
    int64_t rows, known_failures;
    int64_t own_refusals;               /* for a reason other than a kind that it does not list */
    int64_t statuses[STATUS_COUNT + 1]; /* without the known failures */
    int64_t verdicts[VERDICT_COUNT];
    int64_t ratios;            /* to its baseline */
    int64_t baseline_failures; /* of any kind */
    int64_t baseline_wrong;    /* those with the status `fail` */
} backend_tally;

/* Start from {0}. */
typedef struct {
    backend_tally *backends; /* one for each of `labels`, in the order that they came */
    hash_map labels;
    size_t findings[FINDING_COUNT];
    size_t passed;     /* whatever their verdict */
    size_t ran;        /* rows that passed or failed, but for cases that only the peer ran */
    bool stored_times; /* some ratios are from `compare` */
    bool says_no_baseline, has_new_code, has_baseline_code;
    bool not_done; /* some row shows it, or the caller knows of another cause */
} tally;

void tally_add(tally *self, const result_row *row);
/* NULL if it has no row. */
backend_tally *tally_backend(const tally *self, const char *label);

/* It refused every case. */
bool backend_took_none(const backend_tally *self);
/* It was asked for and took no case. A combination may be invalid, so long as another runs. */
bool tally_is_idle(const tally *self, const backend_tally *which);
/* Its baseline crashed, hung or returned an error on every case, so no slowdown could show. */
bool backend_has_broken_baseline(const backend_tally *self);

bool tally_ran_nothing(const tally *self);
/* A baseline was asked for, and it has none of the backends. */
bool tally_lacks_baselines(const tally *self);
/* Whether the job could not be done. A status that this version does not know leaves that open. */
bool tally_is_not_done(const tally *self);
exit_code tally_exit_code(const tally *self);

/* "2 failed, 40 passed (1 slower)". The caller's to free. */
char *tally_headline(const tally *self);
void tally_free(tally *self);

#endif
