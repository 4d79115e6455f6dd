/* What became of one backend on one case. */
#ifndef CHECK_OUTCOME_H
#define CHECK_OUTCOME_H

#include "model/names.h"

typedef enum {
    STATUS_PASS,
    STATUS_FAIL,
    STATUS_CRASH,
    STATUS_TIMEOUT,
    STATUS_ERROR,
    STATUS_UNSUPPORTED,
    STATUS_UNAVAILABLE,
    STATUS_SKIPPED,
    STATUS_COUNT
} row_status;

typedef enum {
    FAULT_NONE,
    FAULT_LOGIC,
    FAULT_PRECISION,
    FAULT_MEMORY,
    FAULT_REPEATABILITY,
} fault_kind;

typedef enum {
    VERDICT_NONE,
    VERDICT_SAME,
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_UNSURE,
    VERDICT_NEW,
    VERDICT_LOST,
    VERDICT_COUNT
} verdict_kind;

extern const char *const status_names[], *const fault_names[], *const verdict_names[];

typedef struct {
    int samples;   /* 0 if it was not timed */
    int64_t calls; /* in each sample */
    bool cold;
    bool throttled;                            /* its GPU was, in rounds that were kept */
    double median, least, low, high;           /* seconds */
    double speedup, speedup_low, speedup_high; /* 0 if there is nothing to compare with */
    double peak_flops, peak_bytes;             /* the roofs, for one second; 0 if not measured */
} timing;

/* With the baseline. */
typedef struct {
    verdict_kind verdict;
    int rounds;              /* 0 if the two were not timed together */
    double seconds;          /* the baseline's median */
    double ratio, low, high; /* today's time over the baseline's, and its 95% interval */
    bool baseline_absent;    /* it should have run, but could not */
    row_status baseline_status;
} baseline_result;

/* Numbers that do not apply are NaN. */
typedef struct {
    row_status status;
    fault_kind fault;
    char cause[768];   /* in a few words; like failures differ only in its numbers */
    char context[256]; /* how much was wrong, and when */
    char *evidence;    /* lines that show it, or NULL */

    char algorithm[512];
    uint32_t math;
    double error_ratio, max_abs_error, reference_seconds;
    bool while_timed; /* it passed the trials, so any failure came in the timed calls */
    timing time;
    double *samples; /* seconds a call, time.samples of them; or NULL */
    baseline_result versus;
    const char *known; /* why it may fail, from --known-failures; borrowed, or NULL */

    char *folder;             /* that `check` read it from, or NULL */
    convrig_problem *earlier; /* the cases before it in the worker that a failure may depend on */
    size_t earlier_count;
} outcome;

outcome outcome_start(void);
outcome outcome_copy(const outcome *self);
void outcome_free(outcome *self);

__attribute__((format(printf, 4, 5))) void outcome_set(outcome *self, row_status status,
                                                       fault_kind fault, const char *cause, ...);

/* Wrong, crashed, hung or returned an error. */
bool status_is_failure(row_status status);
/* Unsupported or unavailable. */
bool status_is_refusal(row_status status);

/* "logic: only the last output column (12 of 96 wrong in the exact pass)". The caller's to free. */
char *outcome_detail(const outcome *self);

#endif
