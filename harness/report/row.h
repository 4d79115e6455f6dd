/* One line of every report: a backend on a case. */
#ifndef REPORT_ROW_H
#define REPORT_ROW_H

#include "check/outcome.h"
#include "config/config.h"
#include "runner/backend.h"

/* Which part of which job a run is, for `merge` and --resume. All 0 where the cases are not known
 * beforehand. */
typedef struct {
    uint64_t
        job; /* a hash of all the cases, the backends and the settings that results depend on */
    int64_t job_rows;
    int64_t shard, shards, shard_rows; /* all 0 without --shard */
} run_part;

typedef struct {
    char id[64], started[64];
    const char *label;
    const machine *host;
    uint64_t seed;
    run_part part;
} run_info;

/* For `plan`, only `item` is set. */
typedef struct {
    const run_info *run;
    const conv_case *item;
    const backend *backend;
    const outcome *outcome;
    size_t files_reported[2]; /* of those that it and its baseline have loaded, by earlier rows */
} row;

#endif
