#include "check/verify.h"

#include "base/interrupt.h"
#include "check/bound.h"
#include "check/outputs.h"

#include <stdlib.h>

/* Above this a GPU's reference, where there is one, saves more than its copies cost. */
static const int64_t LARGE_FLOPS = INT64_C(2) << 30;

verifier verifier_create(const verify_settings *settings)
{
    return (verifier){.settings = *settings,
                      .expected = {.threads = settings->threads, .budget = TILE_BUDGET}};
}

void verifier_free(verifier *self)
{
    for (int layout = 0; layout < LAYOUT_COUNT; layout++)
        inputs_free(&self->inputs[layout]);
    expected_free(&self->expected);
}

void verifier_expect(verifier *self, const conv_problem *problem, const tensor *inputs,
                     fill_kind kind)
{
    bool large = problem_flops(problem) >= LARGE_FLOPS;
    expected_begin(&self->expected,
                   large ? self->settings.reference_for_large : self->settings.reference, problem,
                   inputs,
                   kind == FILL_REAL              ? ANY_VALUES
                   : fill_is_small_integers(kind) ? SMALL_INTEGERS
                                                  : EXACT_VALUES);
}

void verify_changed_output(verifier *self, candidate *changed, fill_kind kind, const char *when)
{
    outcome *result = &changed->outcome;
    check_outputs(self, &changed, 1, kind, when);
    if (result->status == STATUS_FAIL) {
        outcome_set(result, STATUS_FAIL, FAULT_REPEATABILITY, "right at first, then %s",
                    result->cause);
    } else if (candidate_live(changed) && !(candidate_math(changed) & CONVRIG_MATH_UNORDERED)) {
        outcome_set(result, STATUS_FAIL, FAULT_REPEATABILITY,
                    "the last bits differ from call to call; would pass as unordered "
                    "(CONVRIG_MATH_UNORDERED)");
        text_set(result->context, sizeof result->context, "%s", when);
    }
}

static void repeat_call(verifier *self, candidate *each, const trial *current)
{
    const input_set *inputs = &self->inputs[each->runner->layout];
    if (!runner_is_resident(each->runner) && !self->settings.repeats)
        return; /* each call may take seconds to start */
    for (int done = 0; done < current->repeats && candidate_live(each); done++) {
        if (!candidate_call(each, inputs, current, done == 0) ||
            tensor_hash(&each->output, self->settings.threads) == each->output_hash)
            continue;
        short_text when = text_short("%s, on call %d%s", trial_when(current).text, done + 2,
                                     done == 0 ? ", over its own earlier output" : "");
        verify_changed_output(self, each, current->data.kind, when.text);
    }
}

/* Gives the candidate the plan that the trial needs, or says that the trial does not apply. */
static bool prepare_for_trial(const verifier *self, candidate *each, const trial *current)
{
    if (!candidate_live(each) || (current->threads && each->runner->memory != CONVRIG_HOST))
        return false;
    /* A command starts afresh at each call, so it has no state to test. */
    if (current->change && !runner_is_resident(each->runner))
        return false;
    outcome before = each->outcome; /* safe to copy: a passing outcome owns no memory */
    if (candidate_prepare(each, current->threads ? current->threads : self->settings.threads,
                          current->threads ? trial_when(current).text : ""))
        return bound_applies(each->problem, current->data.kind, candidate_math(each));
    /* A backend may refuse a thread count that the user did not ask for. */
    if (current->threads && !status_is_failure(each->outcome.status))
        each->outcome = before;
    return false;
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

static void run_trial(verifier *self, const trial *current, candidate *candidates, size_t count)
{
    candidate **called = alloc_zeroed(count, sizeof(candidate *));
    size_t called_count = 0;
    for (candidate *each = candidates; each < candidates + count; each++)
        if (prepare_for_trial(self, each, current) &&
            fill_inputs(self, each, current, called_count == 0) &&
            candidate_call(each, &self->inputs[each->runner->layout], current, false))
            called[called_count++] = each;
    check_outputs(self, called, called_count, current->data.kind, trial_when(current).text);
    for (size_t i = 0; i < called_count; i++) {
        candidate *each = called[i];
        each->last_trial = *current;
        each->first_call_wrong = each->outcome.status == STATUS_FAIL;
        if (each->first_call_wrong || current->repeats)
            each->output_hash = tensor_hash(&each->output, self->settings.threads);
        repeat_call(self, each, current);
    }
    free(called);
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
    trial_list trials =
        trials_for(candidates->problem, self->settings.threads, self->settings.repeats);
    verify_trials(self, &trials, candidates, count);
}

void verify_timed_pass(verifier *self, candidate *candidates, size_t count)
{
    trial_list all = trials_for(candidates->problem, self->settings.threads, 0);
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
