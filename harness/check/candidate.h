/* One backend on one case: its plan, its calls and its outcome.
 *
 * It is live while its status is STATUS_PASS. A function that returns false has set
 * another status. */
#ifndef CHECK_CANDIDATE_H
#define CHECK_CANDIDATE_H

#include "check/allowance.h"
#include "check/runner.h"

typedef struct {
    runner *runner;
    const conv_problem *problem;
    double timeout;        /* 0 scales it to the case */
    uint32_t assumed_math; /* added to what the plan declares, to ask whether it would pass so */
    bool few_trials;
    outcome outcome;

    int plan_threads; /* 0 without a plan */
    size_t workspace_bytes;
    tensor output;
    uint64_t output_hash;
    call_result last_call;
    double seconds_on_new_values; /* of the last trial's first call */
    call_allowance allowance;

    size_t cases_before;     /* that its worker had served */
    trial last_trial;        /* that it was called in */
    bool first_call_wrong;   /* in that trial */
    bool has_symptom;        /* its wrong values show a known fault */
    uint32_t plausible_math; /* undeclared kinds that the errors are small enough for */
} candidate;

candidate candidate_start(runner *kernel, const conv_problem *problem, double timeout);
bool candidate_live(const candidate *self);
uint32_t candidate_math(const candidate *self);

/* Decides, by the backend's `takes` alone, whether it can be given the problem. */
bool candidate_admit(candidate *self);

/* Does nothing if it has a plan for that many threads. */
bool candidate_prepare(candidate *self, int threads, const char *when);

bool candidate_call(candidate *self, const input_set *inputs, const trial *current,
                    call_request request);

/* Times the last call again. */
bool candidate_sample(candidate *self, const char *when, sample_request request,
                      sample_result *result, char *note, size_t note_size);

/* Releases the plan and its memory, if it is live. */
void candidate_release(candidate *self);

/* Releases the plan. After a failure the worker is replaced, since its state cannot be trusted. */
void candidate_finish(candidate *self);

#endif
