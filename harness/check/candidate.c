#include "check/candidate.h"

#include "base/numbers.h"
#include "check/explain.h"

#include <stdlib.h>

/* The default timeout suits naive loops built without optimisation, on a busy machine. */
static const double BASE_SECONDS = 10, SLOWEST_FLOPS = 2e7, SLOWEST_BYTES_PER_SECOND = 2e7;
static const double SECONDS_TO_TUNE = 30, SECONDS_TO_TUNE_ON_DEVICE = 600;
static const double SECONDS_TO_START_A_COMMAND = 120;

candidate candidate_start(backend *runner, const convrig_problem *problem, double timeout)
{
    return (candidate){.backend = runner,
                       .problem = problem,
                       .timeout = timeout,
                       .outcome = outcome_start(),
                       .output =
                           tensor_describe(problem, problem_output(problem), runner->facts.layout),
                       .cases_before = runner->history_count,
                       .failed_trial = -1};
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
    uint64_t untaken = self->problem->needs & ~self->backend->facts.takes;
    if (self->backend->missing)
        outcome_set(&self->outcome, STATUS_UNAVAILABLE, FAULT_NONE, "%s", self->backend->missing);
    else if (untaken)
        outcome_set(&self->outcome, STATUS_UNSUPPORTED, FAULT_NONE, "does not take %s",
                    names_of_needs(untaken).text);
    return candidate_live(self);
}

static double seconds_allowed(const candidate *self, request_kind kind)
{
    double seconds = self->timeout;
    if (!seconds) {
        seconds = ceil(BASE_SECONDS + (double)problem_flops(self->problem) / SLOWEST_FLOPS +
                       (problem_bytes(self->problem) + (double)self->workspace_bytes) /
                           SLOWEST_BYTES_PER_SECOND);
        if (self->backend->command.text)
            seconds += SECONDS_TO_START_A_COMMAND;
        else if (kind == REQUEST_PREPARE)
            seconds += self->backend->facts.memory == CONVRIG_CUDA ? SECONDS_TO_TUNE_ON_DEVICE
                                                                   : SECONDS_TO_TUNE;
    }
    /* A sample is an untimed call and then one more, or many that take a fraction of a second. */
    return kind == REQUEST_SAMPLE ? 2 * seconds + 2 : seconds;
}

bool candidate_ask(candidate *self, const request *message, const int *fds, const char *function,
                   const char *when, reply *answer)
{
    backend *runner = self->backend;
    *answer = backend_ask(runner, message, fds, seconds_allowed(self, message->kind));
    if (*answer->device) {
        text_set(runner->device, sizeof runner->device, "%s", answer->device);
        text_set(runner->versions, sizeof runner->versions, "%s", answer->versions);
    }
    if (answer->status != REPLY_OK)
        explain_reply(self->problem, answer, function, when, &self->outcome);
    return answer->status == REPLY_OK;
}

static bool release_plan(candidate *self)
{
    reply answer;
    bool held = self->plan_threads && worker_running(&self->backend->worker);
    self->plan_threads = 0;
    return !held ||
           candidate_ask(self, &(request){.kind = REQUEST_RELEASE}, NULL, "release", "", &answer);
}

bool candidate_prepare(candidate *self, int threads, const char *when)
{
    backend *runner = self->backend;
    if (runner->command.text)
        self->outcome.math = runner->command.math;
    if (runner->command.text || self->plan_threads == threads)
        return true;
    if (runner->history_count == self->cases_before) {
        runner->history =
            alloc_grow(runner->history, runner->history_count, sizeof *runner->history);
        runner->history[runner->history_count++] = *self->problem;
    }
    reply answer;
    request message = {.kind = REQUEST_PREPARE, .prepare = {*self->problem, threads}};
    if (!release_plan(self) || !candidate_ask(self, &message, NULL, "prepare", when, &answer))
        return false;
    self->plan_threads = threads;
    self->packed_key = 0;
    self->workspace_bytes = answer.workspace_bytes;
    self->outcome.math = answer.math;
    text_set(self->outcome.algorithm, sizeof self->outcome.algorithm, "%s", answer.note);
    for (const named_value *known = math_names; known->name; known++)
        answer.math &= ~(uint32_t)known->value;
    if (answer.math)
        outcome_set(&self->outcome, STATUS_ERROR, FAULT_NONE,
                    "prepare declared math bits that do not exist: 0x%x", answer.math);
    return candidate_live(self);
}

static bool call_command(candidate *self, const input_set *inputs, const trial *current)
{
    const command_backend *command = &self->backend->command;
    char *name = problem_name(self->problem);
    folder_case described = {
        {"exec", name, *self->problem, 1}, command->layout, true, current->data, inputs->seed};
    tensor tensors[TENSOR_COUNT];
    memcpy(tensors, inputs->tensors, sizeof tensors);
    tensors[problem_output(self->problem)] = self->output;
    outcome *result = &self->outcome;
    if (!command_call(command, &described, tensors, seconds_allowed(self, REQUEST_RUN), result)) {
        result->error_ratio = result->max_abs_error = NAN;
        text_set(result->context, sizeof result->context, "%s", trial_when(current).text);
    }
    free(name);
    return candidate_live(self);
}

bool candidate_call(candidate *self, const input_set *inputs, const trial *current,
                    bool keep_output)
{
    error err;
    if (!place_tensor(&self->backend->output, &self->output, current->where, &err)) {
        outcome_set(&self->outcome, STATUS_SKIPPED, FAULT_NONE, "%s", err.message);
        return false;
    }
    if (self->backend->command.text)
        return call_command(self, inputs, current);
    int fds[TENSOR_COUNT];
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        fds[id] = problem_reads(self->problem, id) ? inputs->memory[id].fd : -1;
    fds[problem_output(self->problem)] = self->backend->output.fd;

    reply answer;
    short_text when = trial_when(current);
    request message = {.kind = REQUEST_PACK, .call = {current->where, keep_output}};
    uint64_t weights = random_at(inputs->keys[TENSOR_W], inputs->keys[TENSOR_BIAS]);
    if (self->backend->facts.packs_weights && problem_reads(self->problem, TENSOR_W) &&
        weights != self->packed_key &&
        !candidate_ask(self, &message, fds, "pack_weights", when.text, &answer))
        return false;
    self->packed_key = weights;
    message.kind = REQUEST_RUN;
    return candidate_ask(self, &message, fds, "run", when.text, &answer);
}

void candidate_release(candidate *self)
{
    if (candidate_live(self))
        release_plan(self);
}

void candidate_finish(candidate *self)
{
    candidate_release(self);
    backend *runner = self->backend;
    if (status_is_failure(self->outcome.status) && !self->outcome.earlier) {
        self->outcome.earlier = runner->history;
        self->outcome.earlier_count = self->cases_before;
        runner->history = NULL;
    }
    row_status status = self->outcome.status;
    bool trusted = status == STATUS_PASS || status_is_refusal(status);
    if (!trusted || !worker_running(&runner->worker))
        backend_restart(runner); /* a worker releases its plan as it ends */
}
