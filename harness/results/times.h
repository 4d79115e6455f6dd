/* Times with their intervals: of a row, and summed over cases. */
#ifndef RESULTS_TIMES_H
#define RESULTS_TIMES_H

#include "results/findings.h"

/* The words of the column `tuning`, which only a swept backend's rows have. Stored files hold them.
 */
#define TUNING_SWEPT "swept"
#define TUNING_DROPPED "dropped" /* after a few rounds, as clearly slower */
#define TUNING_CHOSEN "chosen"   /* the fastest, though too close to another to be the winner */
#define TUNING_WINNER "winner"

/* NaN where a part is not known. */
typedef struct {
    double value, low, high;
} estimate;

/* The further of its ends, as a fraction of its value. */
double estimate_spread(estimate self);
/* "1.20 ms to 1.31 ms" for microseconds, and "1.05x to 1.12x"; or "" if it has no interval. */
short_text time_interval_text(estimate microseconds);
short_text speedup_interval_text(estimate speedup);

/* In microseconds: from the rounds that all of the case's rows shared. */
estimate row_estimate(const result_row *row);
/* From the rounds after a combination was chosen if it had any, and else the same. */
estimate row_final_estimate(const result_row *row);

/* Whether it is of the --relative-to backend. */
bool row_is_peer(const result_row *row);

/* Two workers of the same code differ by less than this factor. */
#define LEAST_LEAD 1.02

/* Whether their intervals show that `first` is the faster, also where both were timed again. */
bool row_beats(const result_row *first, const result_row *second);

/* Weighted by the cases' counts. The intervals' ends are added up, since the cases share a worker
 * and may all err the same way. Start from {0}. */
typedef struct {
    size_t cases;
    estimate time;
    double peer_time;               /* NaN if some case lacks one */
    double paired_low, paired_high; /* the peer's time, by the ends of each speedup's interval */
} time_sum;

/* `peer_time` is NaN if there is none. */
void time_sum_add(time_sum *sum, const result_row *row, estimate time, double peer_time);
void time_sum_join(time_sum *sum, const time_sum *more);
/* The peer's sum over this one. */
estimate time_sum_speedup(const time_sum *sum);

#endif
