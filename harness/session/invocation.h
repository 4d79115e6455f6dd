/* What a command has been asked to do. The command line fills it. */
#ifndef SESSION_INVOCATION_H
#define SESSION_INVOCATION_H

#include "config/config.h"
#include "runner/find.h"
#include "session/shard.h"

/* Bits, so that an option can list the commands that take it. */
typedef enum {
    PLAN = 1 << 0,
    BACKENDS = 1 << 1,
    VERIFY = 1 << 2,
    RUN = 1 << 3,
    FUZZ = 1 << 4,
    EXPORT = 1 << 5,
    CHECK = 1 << 6,
    COMPARE = 1 << 7,
    MERGE = 1 << 8,
    REPORT = 1 << 9,
    IMPORT = 1 << 10,
    KEEP = 1 << 11,
    NIGHTLY = 1 << 12,
} command_id;

enum {
    READS_CONFIGS = PLAN | VERIFY | RUN | EXPORT,
    RUNS_BACKENDS = VERIFY | RUN | FUZZ,
    REPORTS = RUNS_BACKENDS | CHECK,
    WRITES_CSV = PLAN | REPORTS | COMPARE | MERGE,
    SUMMARISES = REPORTS | COMPARE | MERGE | REPORT,
};

enum { DEFAULT_SEED = 2019 };

typedef enum {
    REFERENCE_AUTO,
    REFERENCE_FAST,
    REFERENCE_NAIVE,
    REFERENCE_CUDA,
    REFERENCE_CHECKSUM
} reference_choice;

typedef enum { TRIALS_AS_CONFIGURED, TRIALS_ALL, TRIALS_FEW } trials_choice;

typedef struct {
    const char *folder;
    bool accept;
    int64_t shards; /* 0 to run here */
    string_list sbatch_options;
    string_list run_options; /* of the command line, that each shard's `run` needs */
} nightly_choice;

typedef struct {
    const char *program, *command_name;
    command_id command;
    string_list operands, inline_cases, filters, exclusions, input_shapes, dispatch;
    config_overrides overrides;
    backend_choice backends;
    nightly_choice nightly;
    string_list *notes; /* gets a run's, for a caller that writes the summaries; or NULL */
    int64_t threads, seed, repeats, rounds, fuzz_cases;
    shard_choice shard;
    int64_t max_failures;
    double max_seconds, fuzz_seconds, budget;
    double threshold; /* a fraction; 0 if not given */
    uint64_t reference, trials, cache, misaligned, csv_style;
    const char *csv, *json, *rows, *html, *junit, *markdown, *known_failures;
    const char *label, *out, *control, *from, *name;
    bool seed_is_random, fail_fast, shrink, resume, no_expected, fuse, verbose, help;
} invocation;

#endif
