#include "check/candidate.h"

#include "base/numbers.h"
#include "model/needs.h"

#include <math.h>

/* The default timeout suits naive loops built without optimisation, on a busy machine. */
static const double BASE_SECONDS = 10, SLOWEST_FLOPS = 2e7, SLOWEST_BYTES_PER_SECOND = 2e7;
static const double SECONDS_TO_TUNE = 30, SECONDS_TO_TUNE_ON_DEVICE = 600;

candidate candidate_start(runner *kernel, const conv_problem *problem, double timeout)
{
    return (candidate){.runner = kernel,
                       .problem = problem,
                       .timeout = timeout,
                       .outcome = outcome_start(),
                       .output = tensor_describe(problem, problem_output(problem), kernel->layout),
                       .cases_before = kernel->cases_served};
}

bool candidate_live(const candidate *self)
{
    return self->outcome.status == STATUS_PASS;
}

uint32_t candidate_math(const candidate *self)
{
    return self->outcome.math | self->assumed_math;
}

bool candidate_admit(candidate *self)
{
    uint64_t untaken = problem_needs(self->problem) & ~self->runner->takes;
    if (self->runner->missing)
        outcome_set(&self->outcome, STATUS_UNAVAILABLE, FAULT_NONE, "%s", self->runner->missing);
    else if (untaken && self->runner->takes_option)
        outcome_set(&self->outcome, STATUS_UNSUPPORTED, FAULT_NONE,
                    "gets such cases only with %s %s", self->runner->takes_option,
                    names_of_bits(takes_names(), untaken, ",").text);
    else if (untaken)
        outcome_set(&self->outcome, STATUS_UNSUPPORTED, FAULT_NONE, "does not take %s",
                    names_of_needs(untaken).text);
    return candidate_live(self);
}

/* `extra_seconds` adds to the default timeout. Call end_task with the result. */
static runner_task start_task(candidate *self, const char *when, double extra_seconds)
{
    double seconds = ceil(BASE_SECONDS + (double)problem_flops(self->problem) / SLOWEST_FLOPS +
                          (problem_bytes(self->problem) + (double)self->workspace_bytes) /
                              SLOWEST_BYTES_PER_SECOND) +
                     self->runner->seconds_to_start + extra_seconds;
    self->runner->seconds -= clock_seconds();
    return (runner_task){self->problem, self->timeout ? self->timeout : seconds, when,
                         &self->outcome, self->timeout > 0};
}

static bool end_task(candidate *self, bool ok)
{
    self->runner->seconds += clock_seconds();
    if (!ok)
        self->outcome.error_ratio = self->outcome.max_abs_error = NAN;
    return ok;
}

static bool release_plan(candidate *self)
{
    bool held = self->plan_threads && runner_is_resident(self->runner);
    self->plan_threads = 0;
    if (!held)
        return true;
    runner_task task = start_task(self, "", 0);
    return end_task(self, self->runner->kind->release(self->runner, &task));
}

bool candidate_prepare(candidate *self, int threads, const char *when)
{
    runner *kernel = self->runner;
    if (self->plan_threads == threads)
        return true;
    if (runner_is_resident(kernel) && kernel->cases_served == self->cases_before)
        runner_remember(kernel, self->problem);
    if (!release_plan(self))
        return false;
    runner_task task = start_task(
        self, when, kernel->memory == CONVRIG_CUDA ? SECONDS_TO_TUNE_ON_DEVICE : SECONDS_TO_TUNE);
    if (!end_task(self, kernel->kind->prepare(kernel, &task, threads, &self->workspace_bytes)))
        return false;
    self->plan_threads = threads;
    uint32_t unknown = self->outcome.math & ~(uint32_t)all_bits(math_names);
    if (unknown)
        outcome_set(&self->outcome, STATUS_ERROR, FAULT_NONE,
                    "prepare declared math bits that do not exist: 0x%x", unknown);
    return candidate_live(self);
}

bool candidate_call(candidate *self, const input_set *inputs, const trial *current,
                    call_request request)
{
    runner *kernel = self->runner;
    error err;
    if (!place_tensor(&kernel->output, &self->output, current, &err)) {
        outcome_set(&self->outcome, STATUS_SKIPPED, FAULT_NONE, "%s", err.message);
        return false;
    }
    short_text when = trial_when(current);
    runner_task task = start_task(self, when.text, 0);
    task.timeout += request.seconds + (request.watch ? LONGEST_WATCH : 0);
    self->last_call = (call_result){.calls = 1};
    runner_call call = {inputs, current, self->output, request, &self->last_call};
    return end_task(self, kernel->kind->run(kernel, &task, &call));
}

bool candidate_sample(candidate *self, const char *when, sample_request request,
                      sample_result *result, char *note, size_t note_size)
{
    runner_task task = start_task(self, when, 0);
    /* A sample is a few calls, or many that take a fraction of a second. */
    task.timeout = (request.check.wanted ? 5 : 2) * task.timeout + 2;
    return end_task(
        self, self->runner->kind->sample(self->runner, &task, request, result, note, note_size));
}

void candidate_release(candidate *self)
{
    if (candidate_live(self))
        release_plan(self);
}

void candidate_finish(candidate *self)
{
    candidate_release(self);
    runner *kernel = self->runner;
    row_status status = self->outcome.status;
    if (status_is_failure(status) && !self->outcome.earlier && kernel->history) {
        self->outcome.earlier = kernel->history;
        self->outcome.earlier_count =
            kernel->history_count - (kernel->cases_served > self->cases_before);
        kernel->history = NULL;
    }
    if (status != STATUS_PASS && !status_is_refusal(status))
        runner_restart(kernel); /* which releases its plan */
}
