#include "common/tune.h"

#include "common/failure.h"
#include "common/stopwatch.h"
#include "common/tune_buffers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 3 };

/* A candidate this many times slower than the best is not timed again. */
static const double hopeless_ratio = 3;
/* A call that takes this long is timed alone, without a batch. */
static const double long_call_seconds = 200e-6;

typedef enum { USABLE, WRONG, UNABLE_TO_RUN } standing;

typedef struct {
    standing standing;
    double best_seconds; /* 0 until it is timed */
} candidate_record;

typedef struct {
    const tune_job *job;
    tune_buffers buffers;
    convrig_call call;
    convrig_problem checked_problem;
    stopwatch watch;
    candidate_record *records;
    size_t candidate; /* the one that is being tried */
    char last_refusal[256];
} tuner;

/* What is done with a candidate once it has run. */
typedef const char *tuner_step(tuner *self);

static bool have_one_name(const tune_job *job, size_t one, size_t other)
{
    return strcmp(job->name(job->state, one), job->name(job->state, other)) == 0;
}

static const char *check_output(tuner *self)
{
    bool equal;
    TRY(self->job->check->compare(&self->call, self->buffers.memory[TUNE_EXPECTED], &equal));
    for (size_t i = 0; !equal && i < self->job->candidates; i++)
        if (have_one_name(self->job, i, self->candidate))
            self->records[i].standing = WRONG;
    return NULL;
}

static bool launch_candidate(void *context)
{
    tuner *self = context;
    return !self->job->run(self->job->state, self->candidate, &self->call);
}

static const char *take_sample(tuner *self)
{
    stopwatch_work work = {launch_candidate, self};
    double seconds, *best = &self->records[self->candidate].best_seconds;
    TRY(stopwatch_capture(&self->watch, work));
    TRY(stopwatch_time(&self->watch, work, 1, &seconds));
    if (seconds < long_call_seconds) {
        TRY(stopwatch_time(&self->watch, work, STOPWATCH_BATCH, &seconds));
        seconds /= STOPWATCH_BATCH;
    }
    if (*best == 0 || seconds < *best)
        *best = seconds;
    return NULL;
}

/* Before a check, y and the workspace are filled with NaN, so that no candidate passes on the
 * previous one's output. */
static const char *first_run(tuner *self, bool for_check)
{
    const tune_job *job = self->job;
    convrig_call *call = &self->call;
    size_t bytes = job->workspace_bytes(job->state, self->candidate);
    if (bytes)
        TRY(cuda_failure(cudaMalloc(&call->workspace, bytes), "allocating a workspace to tune on"));
    if (for_check && bytes)
        TRY_CUDA(cudaMemsetAsync(call->workspace, 0xff, bytes, call->stream));
    if (for_check)
        TRY_CUDA(cudaMemsetAsync(call->y, 0xff, self->buffers.bytes[TUNE_Y], call->stream));
    if (job->set_up)
        TRY(job->set_up(job->state, self->candidate, call));
    return job->run(job->state, self->candidate, call);
}

/* `then` may be NULL. */
static const char *try_candidate(tuner *self, size_t candidate, tuner_step *then)
{
    if (self->records[candidate].standing != USABLE)
        return NULL;
    self->candidate = candidate;
    self->call.workspace = NULL;
    const char *refusal = first_run(self, then == check_output);
    if (refusal) {
        self->records[candidate].standing = UNABLE_TO_RUN;
        snprintf(self->last_refusal, sizeof self->last_refusal, "%s", refusal);
    }
    const char *failure = cuda_failure(cudaDeviceSynchronize(), "on the GPU");
    if (!failure && !refusal && then)
        failure = stopwatch_forget(&self->watch, then(self));
    failure = CUDA_FAILURE_AFTER(failure, cudaFree(self->call.workspace));
    return failure ? fail("trying %s: %s", self->job->name(self->job->state, candidate), failure)
                   : NULL;
}

static const char *check_candidates(tuner *self)
{
    const tune_job *job = self->job;
    const convrig_problem *whole = self->call.problem;
    self->checked_problem = *whole;
    self->checked_problem.needs &= ~job->check->unchecked;
    self->call.problem = &self->checked_problem;
    TRY(job->check->expect(&self->call, self->buffers.memory[TUNE_EXPECTED]));
    TRY(cuda_failure(cudaDeviceSynchronize(), "computing the output to check candidates by"));
    for (size_t i = 0; i < job->candidates; i++)
        TRY(try_candidate(self, i, check_output));
    self->call.problem = whole;
    return NULL;
}

/* Returns the number of candidates if none is usable. */
static size_t fastest_usable(const tuner *self)
{
    size_t count = self->job->candidates, fastest = count;
    for (size_t i = 0; i < count; i++)
        if (self->records[i].standing == USABLE &&
            (fastest == count ||
             self->records[i].best_seconds < self->records[fastest].best_seconds))
            fastest = i;
    return fastest;
}

/* Rounds are interleaved, so that a change in clock speed does not favour the first or the last
 * candidates. */
static const char *time_candidates(tuner *self)
{
    size_t count = self->job->candidates;
    TRY(tune_buffers_fill_with_noise(&self->buffers, self->call.stream));
    for (int round = 0; round < ROUNDS && fastest_usable(self) < count; round++) {
        double hopeless = hopeless_ratio * self->records[fastest_usable(self)].best_seconds;
        for (size_t i = 0; i < count; i++)
            if (round == 0 || self->records[i].best_seconds <= hopeless)
                TRY(try_candidate(self, i, take_sample));
    }
    return NULL;
}

static void append(tune_result *result, const char *first, const char *second)
{
    size_t used = strlen(result->remarks);
    snprintf(result->remarks + used, sizeof result->remarks - used, "%s%s", first, second);
}

static void name_thrown_out(const tuner *self, standing kind, const char *words,
                            tune_result *result)
{
    const tune_job *job = self->job;
    bool any = false;
    for (size_t i = 0; i < job->candidates; i++) {
        bool is_news = self->records[i].standing == kind;
        for (size_t earlier = 0; is_news && earlier < i; earlier++)
            is_news = self->records[earlier].standing != kind || !have_one_name(job, earlier, i);
        if (is_news)
            append(result, any ? ", " : "; threw out ", job->name(job->state, i));
        any |= is_news;
    }
    if (any)
        append(result, " as ", words);
}

static const char *announce(const tuner *self, tune_result *result)
{
    name_thrown_out(self, WRONG, "wrong", result);
    name_thrown_out(self, UNABLE_TO_RUN, "unable to run", result);
    result->winner = fastest_usable(self);
    result->none_usable = result->winner == self->job->candidates;
    if (!result->none_usable)
        return NULL;
    return fail("no candidate is usable%s%s%s", result->remarks, *self->last_refusal ? ": " : "",
                self->last_refusal);
}

static const char *choose(tuner *self, tune_result *result)
{
    const tune_job *job = self->job;
    bool is_lone = job->candidates == 1, fit;
    TRY(tune_buffers_allocate(&self->buffers, self->call.problem, job->check && !is_lone, &fit));
    if (!fit) {
        append(result, "; untried", ", for lack of device memory");
        return NULL;
    }
    void **memory = self->buffers.memory;
    self->call.x = memory[TUNE_X];
    self->call.w = memory[TUNE_W];
    self->call.bias = memory[TUNE_BIAS];
    self->call.scale = memory[TUNE_SCALE];
    self->call.residual = memory[TUNE_RESIDUAL];
    self->call.y = memory[TUNE_Y];
    if (is_lone) {
        TRY(try_candidate(self, 0, NULL));
        return announce(self, result);
    }
    if (job->check)
        TRY(check_candidates(self));
    TRY(stopwatch_open(&self->watch, self->call.stream));
    TRY(time_candidates(self));
    return announce(self, result);
}

const char *tune(const tune_job *job, const convrig_call *call, tune_result *result)
{
    *result = (tune_result){0};
    candidate_record *records = calloc(job->candidates, sizeof *records);
    if (!records)
        return "out of host memory";
    tuner self = {
        .job = job, .call = {.problem = call->problem, .stream = call->stream}, .records = records};
    const char *failure = choose(&self, result);
    free(records);
    return stopwatch_close(&self.watch, tune_buffers_free(&self.buffers, failure));
}
