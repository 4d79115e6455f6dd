/* The one interface through which the checks call a kernel, however it runs. Each kind of runner is
 * a file in runner/, whose own struct starts with this one. */
#ifndef CHECK_RUNNER_H
#define CHECK_RUNNER_H

#include "base/alloc.h"
#include "check/inputs.h"
#include "check/outcome.h"

#include <convrig/device.h>

typedef struct runner runner;

/* What every request has. A function that takes one returns false after setting the outcome. */
typedef struct {
    const conv_problem *problem;
    double timeout;
    const char *when; /* such as "in the exact fill", or "" */
    outcome *outcome;
    bool timeout_given; /* by the user */
} runner_task;

#define LONGEST_WATCH 0.5 /* seconds */

/* A kernel that is not resident makes one call, whatever this says. */
typedef struct {
    bool keep_output; /* leave the last call's output, and do not poison it */
    /* Calls follow one another closely until there are this many, the time is up, or one changes
     * the output. One is always made. */
    int64_t calls;
    double seconds;
    bool watch; /* afterwards, wait a little for threads that are still at work on the buffers */
} call_request;

typedef struct {
    int64_t calls;  /* that were made */
    double seconds; /* that the last of them took */
} call_result;

typedef struct {
    const input_set *inputs;
    const trial *trial;
    tensor output; /* it lies in the runner's `output` */
    call_request request;
    call_result *result;
} runner_call;

/* The first few of a checked call's elements lie in the data, and the rest in the output. */
enum { CHANGED_INPUTS = 2 };

/* See convrig_checked_call. */
typedef struct {
    bool wanted;
    bool negated; /* all of the data is */
    int64_t calls_before;
    int64_t offsets[CONVRIG_SWAPPED]; /* in elements; negative for one that is not used */
    uint32_t bits[CONVRIG_SWAPPED];
} check_request;

typedef struct {
    int64_t calls;
    bool cold;
    bool plain; /* on a GPU, with no graph */
    size_t cache_bytes;
    check_request check;
} sample_request;

typedef struct {
    double seconds;      /* of all the calls; 0 on an emulated device */
    bool capture_failed; /* so there is no sample, and the runner must be restarted */
    bool throttled;      /* the GPU was, just before the sample or just after it */
    bool output_changed; /* by the timed calls; `output` now holds theirs */

    /* Of the checked call, if there was one. */
    double checked_seconds, seconds_a_timed;
    uint32_t found[CONVRIG_SWAPPED];
} sample_result;

typedef struct {
    /* Plans a case, and sets the outcome's math and algorithm. */
    bool (*prepare)(runner *self, const runner_task *task, int threads, size_t *workspace_bytes);
    bool (*run)(runner *self, const runner_task *task, const runner_call *call);
    /* A runner of the same kernel that has not started. runner_copy fills in the common part. */
    runner *(*copy)(const runner *self);
    /* The options of `convrig verify` that select it, each after a space. */
    void (*print_options)(const runner *self, FILE *out);
    /* What the kernel's author writes to declare this kind of math. */
    short_text (*spell_math)(const runner *self, const char *name);

    /* The rest is for a kernel that lives from call to call, and is NULL for any other. */

    bool (*release)(runner *self, const runner_task *task);
    /* Discards the kernel's state, so that the next request starts afresh. */
    void (*restart)(runner *self);
    /* Times the last call again. Remarks on the sample go to `note`. */
    bool (*sample)(runner *self, const runner_task *task, sample_request request,
                   sample_result *result, char *note, size_t note_size);
    /* Whether its GPU still runs a trivial kernel. */
    bool (*device_works)(runner *self, error *err);
    /* The files that it has loaded, its own first. If it is not running, none unless `start`. */
    string_list (*list_files)(runner *self, bool start);
} runner_kind;

/* The longest run of earlier cases that a diagnosis replays. It is more than the edge suite has. */
enum { LONGEST_SEQUENCE = 1024 };

struct runner {
    const runner_kind *kind;
    char *label;             /* the name, with its options */
    char *source;            /* the library's real path, or the command; NULL if it is missing */
    char *given_as;          /* the same as the user gave it; NULL for a built-in backend */
    char *missing;           /* why it cannot be loaded, or NULL */
    string_list environment; /* NAME=VALUE, for its processes */
    uint64_t takes;
    const char *takes_option; /* of the command line, that adds to `takes`; or NULL */
    convrig_layout layout;
    convrig_memory memory;
    double seconds_to_start;         /* that each call may take besides its work */
    bool in_process;                 /* for debuggers: the kernel runs in the program itself */
    const char *debugger;            /* the command that can debug it so, or NULL */
    char device[128], versions[256]; /* of a GPU, empty until it has been opened */

    const shared_memory *trace; /* where a traced kernel records what it does, or NULL; borrowed */
    shared_memory output;
    double seconds;        /* that the program has waited for it */
    conv_problem *history; /* its latest cases: all, or at least LONGEST_SEQUENCE */
    size_t history_count;
    size_t cases_served;      /* since it was started */
    int64_t to_diagnose;      /* on a GPU, how many of its failures were worth diagnosing */
    int64_t cases_tried;      /* since the run began */
    bool fails_when_repeated; /* it has, among the calls that it got because they were cheap */
    bool has_stale_state;     /* a failure has needed the cases before it */
};

/* Whether the kernel lives from call to call, so that it has state to test and can be timed. */
bool runner_is_resident(const runner *self);
void runner_restart(runner *self);
void runner_remember(runner *self, const conv_problem *problem);
/* The label's name, without its options. */
short_text runner_name(const char *label);

runner *runner_copy(const runner *original, const char *label);
void runner_free(runner *self);

#endif
