#include "check/verify.h"

#include "base/interrupt.h"
#include "check/bound.h"
#include "check/footprint.h"
#include "check/outputs.h"
#include "check/repeat.h"

#include <stdlib.h>

/* Gives the candidate the plan that the trial needs, or says that the trial does not apply. It may
 * leave out the trial's thread count. */
static bool prepare_for_trial(const verifier *self, candidate *each, trial *current)
{
    bool resident = runner_is_resident(each->runner);
    /* A command starts afresh at each call, so it has no state to test. */
    if (!candidate_live(each) || (current->change && !resident))
        return false;
    if (current->threads) {
        outcome before = each->outcome; /* safe to copy: a passing outcome owns no memory */
        if (resident && each->runner->memory == CONVRIG_HOST &&
            candidate_prepare(each, current->threads, trial_when(current).text))
            return bound_applies(each->problem, current->data.kind, candidate_math(each));
        if (status_is_failure(each->outcome.status))
            return false;
        /* A backend may refuse a thread count that the user did not ask for. */
        each->outcome = before;
        current->threads = 0;
        if (current->change)
            return false;
    }
    return candidate_prepare(each, self->settings.threads, "") &&
           bound_applies(each->problem, current->data.kind, candidate_math(each));
}

/* The reference reads the inputs of whichever layout is filled first. */
static bool fill_inputs(verifier *self, candidate *each, const trial *current, bool first)
{
    const verify_settings *settings = &self->settings;
    convrig_layout layout = each->runner->layout;
    error err;
    if (!inputs_fill(&self->inputs[layout], each->problem, layout, current, settings->seed,
                     settings->threads, &err)) {
        outcome_set(&each->outcome, STATUS_SKIPPED, FAULT_NONE, "%s", err.message);
        return false;
    }
    if (first)
        verifier_expect(self, each->problem, self->inputs[layout].tensors, current->data.kind);
    return true;
}

static bool make_first_call(verifier *self, candidate *each, trial current, bool first)
{
    current.misaligned = self->settings.misaligned;
    if (!prepare_for_trial(self, each, &current) || !fill_inputs(self, each, &current, first) ||
        !candidate_call(each, &self->inputs[each->runner->layout], &current, (call_request){0}))
        return false;
    each->last_trial = current;
    each->seconds_on_new_values = each->last_call.seconds;
    return true;
}

static void run_trial(verifier *self, const trial *current, candidate *candidates, size_t count)
{
    candidate **called = alloc_zeroed(count, sizeof(candidate *));
    size_t called_count = 0;
    for (candidate *each = candidates; each < candidates + count; each++)
        if (make_first_call(self, each, *current, called_count == 0))
            called[called_count++] = each;
    /* Some may have been given a fill on the run's own thread count. */
    trial shared = *current;
    shared.threads = current->change ? current->threads : 0;
    check_outputs(self, called, called_count, current->data.kind, trial_when(&shared).text);
    for (size_t i = 0; i < called_count; i++) {
        candidate *each = called[i];
        each->first_call_wrong = each->outcome.status == STATUS_FAIL;
        if (each->first_call_wrong || current->repeats || current->open_ended)
            each->output_hash = tensor_hash(&each->output, self->settings.threads);
        repeat_calls(self, each, &each->last_trial);
    }
    free(called);
}

static call_allowance allow_calls(const verifier *self, const candidate *each)
{
    runner *kernel = each->runner;
    /* A rerun, which has a fresh worker, must get as far as the run that failed. */
    bool generous = kernel->fails_when_repeated && each->cases_before == 0;
    call_allowance allowed =
        allowance_for(each->problem, self->settings.seed, generous ? 0 : kernel->cases_tried);
    allowed.seconds *= generous ? 2 : 1;
    kernel->cases_tried++;
    return allowed;
}

static trial_list trials_of(const verifier *self, const candidate *each)
{
    const verify_settings *given = &self->settings;
    return trials_for(each->problem, (trial_settings){given->seed, given->threads, given->repeats,
                                                      given->timed, each->few_trials});
}

static void verify_trials(verifier *self, const trial_list *trials, candidate *candidates,
                          size_t count)
{
    for (int layout = 0; layout < LAYOUT_COUNT; layout++)
        inputs_trim(&self->inputs[layout]);
    for (size_t i = 0; i < count; i++) {
        shared_memory_trim(&candidates[i].runner->output);
        candidate_admit(&candidates[i]);
    }
    /* Before planning, which may allocate, and again when the workspaces are known. */
    footprint_check(self, candidates, count);
    for (size_t i = 0; i < count; i++)
        if (candidate_live(&candidates[i]))
            candidate_prepare(&candidates[i], self->settings.threads, "");
    footprint_check(self, candidates, count);
    for (candidate *each = candidates; each < candidates + count; each++)
        if (candidate_live(each))
            each->allowance = allow_calls(self, each);

    for (int index = 0; index < trials->count && !interrupt_requested(); index++)
        run_trial(self, &trials->items[index], candidates, count);
    for (candidate *each = candidates; each < candidates + count; each++)
        if (candidate_live(each) && interrupt_requested())
            outcome_set(&each->outcome, STATUS_SKIPPED, FAULT_NONE, "interrupted");
}

void verify_case(verifier *self, candidate *candidates, size_t count)
{
    if (!count)
        return;
    trial_list trials = trials_of(self, candidates);
    verify_trials(self, &trials, candidates, count);
}

void verify_timed_pass(verifier *self, candidate *candidates, size_t count)
{
    trial_list all = trials_of(self, candidates);
    trial last = all.items[all.count - 1];
    last.repeats = 0; /* the timed calls are compared with this one */
    verify_trials(self, &(trial_list){.items = {last}, .count = 1}, candidates, count);
}

candidate verify_alone(verifier *self, runner *kernel, const conv_problem *problem,
                       const trial *only, uint32_t assumed_math)
{
    candidate alone = candidate_start(kernel, problem, self->settings.timeout);
    alone.assumed_math = assumed_math;
    if (only)
        verify_trials(self, &(trial_list){.items = {*only}, .count = 1}, &alone, 1);
    else
        verify_case(self, &alone, 1);
    candidate_finish(&alone);
    return alone;
}

candidate verify_afresh(verifier *self, runner *kernel, const conv_problem *problem,
                        const trial *only, uint32_t assumed_math)
{
    runner_restart(kernel);
    return verify_alone(self, kernel, problem, only, assumed_math);
}
