#include "common/tune.h"

#include "common/failure.h"
#include "common/stopwatch.h"
#include "common/tensor_types.h"

#include <convrig/half.h>
#include <convrig/layout.h>

#include <math.h>
#include <stdlib.h>

enum { ROUNDS = 3, NOISE_WORDS = 8192 };

/* A candidate this many times slower than the best is not timed again. */
static const double hopeless_ratio = 3;
/* A single call that takes this long is its own sample. */
static const double long_call_seconds = 200e-6;

typedef struct {
    const tune_job *job;
    convrig_call call;
    stopwatch watch;
    size_t candidate;
    const char *run_failure;
} tune_trial;

/* Zeros run faster than real data. These words are normal numbers of either sign in f16 and bf16,
 * and so is any pair of them in f32. */
static const char *fill_with_noise(char *buffer, size_t bytes, cudaStream_t stream)
{
    uint16_t noise[NOISE_WORDS];
    uint32_t state = 1;
    for (size_t i = 0; i < NOISE_WORDS; i++) {
        state = state * 1664525 + 1013904223;
        noise[i] = (uint16_t)(0x3800 | (state >> 16 & 0x87ff));
    }
    size_t filled = bytes < sizeof noise ? bytes : sizeof noise;
    TRY_CUDA(cudaMemcpyAsync(buffer, noise, filled, cudaMemcpyHostToDevice, stream));
    for (; filled < bytes; filled *= 2) {
        size_t more = filled < bytes - filled ? filled : bytes - filled;
        TRY_CUDA(cudaMemcpyAsync(buffer + filled, buffer, more, cudaMemcpyDeviceToDevice, stream));
    }
    return CUDA_FAILURE(cudaStreamSynchronize(stream));
}

static const char *allocate_noise(void **buffer, int64_t elements, uint64_t type, void *stream)
{
    size_t bytes = (size_t)elements * convrig_type_size(type);
    TRY(cuda_failure(cudaMalloc(buffer, bytes), "allocating tensors to tune on"));
    return fill_with_noise(*buffer, bytes, stream);
}

/* Sized for NC1HWC0, the largest layout. */
static const char *allocate_tensors(convrig_call *call)
{
    const convrig_problem *problem = call->problem;
    tensor_types types = tensor_types_of(problem);
    int64_t c = convrig_blocks(problem->c) * CONVRIG_C0;
    int64_t k = convrig_blocks(problem->k) * CONVRIG_C0;
    int64_t group_c = convrig_blocks(problem->c / problem->groups) * CONVRIG_C0;
    TRY(allocate_noise(&call->x, problem->n * c * problem->h * problem->w, types.x, call->stream));
    TRY(allocate_noise(&call->w, k * group_c * problem->r * problem->s, types.w, call->stream));
    if (problem->needs & CONVRIG_BIAS)
        TRY(allocate_noise(&call->bias, k, convrig_input_type(problem), call->stream));
    return allocate_noise(&call->y, problem->n * k * problem->p * problem->q, types.y,
                          call->stream);
}

static bool launch_candidate(void *context)
{
    tune_trial *trial = context;
    trial->run_failure = trial->job->run(trial->job->state, trial->candidate, &trial->call);
    return !trial->run_failure;
}

static const char *time_candidate(tune_trial *trial, double *seconds)
{
    stopwatch_work work = {launch_candidate, trial};
    if (!launch_candidate(trial)) {
        if (!trial->job->skip_refusals)
            return trial->run_failure;
        return CUDA_FAILURE(cudaDeviceSynchronize());
    }
    TRY(stopwatch_capture(&trial->watch, work));
    TRY(stopwatch_time(&trial->watch, work, 1, seconds));
    if (*seconds < long_call_seconds) {
        TRY(stopwatch_time(&trial->watch, work, STOPWATCH_BATCH, seconds));
        *seconds /= STOPWATCH_BATCH;
    }
    return NULL;
}

/* Leaves `seconds` infinite if the candidate is passed over, with the reason in the trial. */
static const char *try_candidate(tune_trial *trial, double *seconds)
{
    *seconds = INFINITY;
    trial->call.workspace = NULL;
    size_t bytes = trial->job->workspace_bytes(trial->job->state, trial->candidate);
    cudaError_t error = bytes ? cudaMalloc(&trial->call.workspace, bytes) : cudaSuccess;
    trial->run_failure = cuda_failure(error, "allocating a workspace to tune on");
    if (trial->run_failure)
        return error == cudaErrorMemoryAllocation ? NULL : trial->run_failure;
    const char *failure = stopwatch_forget(&trial->watch, time_candidate(trial, seconds));
    return CUDA_FAILURE_AFTER(failure, cudaFree(trial->call.workspace));
}

/* Rounds are interleaved, so that a change of clocks does not favour the candidates at one end. */
static const char *race(tune_trial *trial, double *best_seconds, size_t *fastest)
{
    double record = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < trial->job->candidates; i++) {
            if (round > 0 && best_seconds[i] > hopeless_ratio * record)
                continue;
            double seconds;
            trial->candidate = i;
            TRY(try_candidate(trial, &seconds));
            if (round == 0 || seconds < best_seconds[i])
                best_seconds[i] = seconds;
            if (seconds < record) {
                record = seconds;
                *fastest = i;
            }
        }
        if (isinf(record))
            return fail("no candidate could run; the last: %s", trial->run_failure);
    }
    return NULL;
}

static const char *set_up_and_race(tune_trial *trial, double *best_seconds, size_t *fastest)
{
    TRY(stopwatch_open(&trial->watch, trial->call.stream));
    TRY(allocate_tensors(&trial->call));
    if (trial->job->pack_weights)
        TRY(trial->job->pack_weights(trial->job->state, &trial->call));
    return race(trial, best_seconds, fastest);
}

const char *tune(const tune_job *job, const convrig_call *call, size_t *fastest)
{
    *fastest = 0;
    if (job->candidates == 1)
        return NULL;
    double *best_seconds = calloc(job->candidates, sizeof *best_seconds);
    if (!best_seconds)
        return "out of host memory";
    tune_trial trial = {.job = job, .call = {.problem = call->problem, .stream = call->stream}};
    const char *failure = set_up_and_race(&trial, best_seconds, fastest);
    free(best_seconds);
    void *tensors[] = {trial.call.x, trial.call.w, trial.call.bias, trial.call.y};
    for (size_t i = 0; i < sizeof tensors / sizeof *tensors; i++)
        failure = CUDA_FAILURE_AFTER(failure, cudaFree(tensors[i]));
    return stopwatch_close(&trial.watch, failure);
}
