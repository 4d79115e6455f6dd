/* The one table of the columns of results, for writing and for reading. docs/reports.md says what
 * each holds. A file may lack some, and have others. */
#ifndef RESULTS_COLUMNS_H
#define RESULTS_COLUMNS_H

#include "model/fields.h"

typedef enum { CELL_TEXT, CELL_INTEGER, CELL_FRACTION } cell_kind;

/* In the order of a run's CSV, where the problem's fields come after `case`. `compare` empties
 * those from `algorithm` to `shard_rows` in a row that the new run lacks. */
#define COLUMNS(X)                                                                                 \
    X(FORMAT, "format", INTEGER)                                                                   \
    X(RUN_ID, "run_id", TEXT)                                                                      \
    X(STARTED, "started", TEXT)                                                                    \
    X(LABEL, "label", TEXT)                                                                        \
    X(HOST, "host", TEXT)                                                                          \
    X(DEVICE, "device", TEXT)                                                                      \
    X(VERSIONS, "versions", TEXT)                                                                  \
    X(THREADS, "threads", INTEGER)                                                                 \
    X(SEED, "seed", TEXT)                                                                          \
    X(SUITE, "suite", TEXT)                                                                        \
    X(CASE, "case", TEXT)                                                                          \
    X(COUNT, "count", INTEGER)                                                                     \
    X(BACKEND, "backend", TEXT)                                                                    \
    X(ALGORITHM, "algorithm", TEXT)                                                                \
    X(MATH, "math", TEXT)                                                                          \
    X(STATUS, "status", TEXT)                                                                      \
    X(KNOWN, "known", TEXT)                                                                        \
    X(ERROR_RATIO, "error_ratio", FRACTION)                                                        \
    X(MAX_ABS_ERROR, "max_abs_error", FRACTION)                                                    \
    X(REFERENCE_US, "reference_us", FRACTION)                                                      \
    X(DETAIL, "detail", TEXT)                                                                      \
    X(CACHE, "cache", TEXT)                                                                        \
    X(SAMPLES, "samples", INTEGER)                                                                 \
    X(MEDIAN_US, "median_us", FRACTION)                                                            \
    X(MIN_US, "min_us", FRACTION)                                                                  \
    X(LOW_US, "low_us", FRACTION)                                                                  \
    X(HIGH_US, "high_us", FRACTION)                                                                \
    X(GFLOPS, "gflops", FRACTION)                                                                  \
    X(GBPS, "gbps", FRACTION)                                                                      \
    X(INTENSITY, "intensity", FRACTION)                                                            \
    X(PEAK_GFLOPS, "peak_gflops", FRACTION)                                                        \
    X(PEAK_GBPS, "peak_gbps", FRACTION)                                                            \
    X(ROOFLINE_SHARE, "roofline_share", FRACTION)                                                  \
    X(SPEEDUP, "speedup", FRACTION)                                                                \
    X(SPEEDUP_LOW, "speedup_low", FRACTION)                                                        \
    X(SPEEDUP_HIGH, "speedup_high", FRACTION)                                                      \
    X(BASELINE_US, "baseline_us", FRACTION)                                                        \
    X(BASELINE_ROUNDS, "baseline_rounds", INTEGER)                                                 \
    X(BASELINE_RATIO, "baseline_ratio", FRACTION)                                                  \
    X(BASELINE_LOW, "baseline_low", FRACTION)                                                      \
    X(BASELINE_HIGH, "baseline_high", FRACTION)                                                    \
    X(VERDICT, "verdict", TEXT)                                                                    \
    X(JOB, "job", TEXT)                                                                            \
    X(JOB_ROWS, "job_rows", INTEGER)                                                               \
    X(SHARD, "shard", INTEGER)                                                                     \
    X(SHARDS, "shards", INTEGER)                                                                   \
    X(SHARD_ROWS, "shard_rows", INTEGER)                                                           \
    X(NAMED, "named", INTEGER)                                                                     \
    X(CODE, "code", TEXT)                                                                          \
    X(BASELINE_CODE, "baseline_code", TEXT)                                                        \
    X(LOADED, "loaded", TEXT)                                                                      \
    X(BASELINE_LOADED, "baseline_loaded", TEXT)                                                    \
    /* Only `merge` writes this one. */                                                            \
    X(SHARD_STARTED, "shard_started", TEXT)                                                        \
    /* These come after the problem's newer fields. */                                             \
    X(BASELINE_LABEL, "baseline_label", TEXT)                                                      \
    X(REPRODUCE, "reproduce", TEXT)                                                                \
    X(RELATIVE_TO, "relative_to", TEXT)                                                            \
    X(TUNING, "tuning", TEXT)                                                                      \
    X(RETIMED_US, "retimed_us", FRACTION)                                                          \
    X(RETIMED_LOW_US, "retimed_low_us", FRACTION)                                                  \
    X(RETIMED_HIGH_US, "retimed_high_us", FRACTION)                                                \
    /* Only `nightly --accept` writes this one. */                                                 \
    X(ACCEPTED, "accepted", INTEGER)                                                               \
    /* These are for the terminal and the JSON, and no CSV has them. */                            \
    X(FAULT, NULL, TEXT)                                                                           \
    X(CAUSE, NULL, TEXT)                                                                           \
    X(CONTEXT, NULL, TEXT)                                                                         \
    X(EVIDENCE, NULL, TEXT)                                                                        \
    X(DEBUGGER, NULL, TEXT)                                                                        \
    X(CALLS, NULL, INTEGER)                                                                        \
    X(THROTTLED, NULL, INTEGER)

typedef enum {
#define AS_ID(id, name, kind) COLUMN_##id,
    COLUMNS(AS_ID)
#undef AS_ID
        COLUMN_PROBLEM, /* the first of the problem's fields */
    COLUMN_DIRECTION = COLUMN_PROBLEM + FIELD_DIRECTION,
    COLUMN_DTYPE = COLUMN_PROBLEM + FIELD_DTYPE,
    COLUMN_OUTPUT_DTYPE = COLUMN_PROBLEM + FIELD_OUTPUT_DTYPE,
    COLUMN_END = COLUMN_PROBLEM + FIELD_COUNT,
} column_id;

enum { CSV_FORMAT = 1 };

typedef struct {
    const char *name;
    cell_kind kind;
} column_info;

column_info column_at(column_id which);

typedef struct {
    char *name;
    column_id which; /* COLUMN_END for one that this version does not know */
    uint64_t key;    /* the same for the same column of any file */
} listed_column;

/* The columns of one file, in its order. Start from {0}. */
typedef struct {
    listed_column *items;
    size_t count;
} column_list;

column_list columns_of_a_run(void);
column_list columns_of_a_plan(void);

/* Adds the next cell of a header. Columns that users added may share a name, or have none. */
void column_list_append(column_list *list, const char *name);
bool column_list_has(const column_list *list, column_id which);
/* These two add only what the list lacks. */
void column_list_add(column_list *list, column_id which);
void column_list_join(column_list *list, const column_list *other);
void column_list_free(column_list *list);

#endif
