#include "verify/verify.h"

#include "base/interrupt.h"
#include "verify/explain.h"

#include <stdlib.h>

/* Above this a GPU's reference, where there is one, saves more than its copies cost. */
static const int64_t LARGE_FLOPS = INT64_C(2) << 30;

verifier verifier_create(const verify_settings *settings)
{
    return (verifier){.settings = *settings,
                      .truth = {.threads = settings->threads, .budget = SLAB_BUDGET}};
}

void verifier_free(verifier *self)
{
    for (int layout = 0; layout < LAYOUT_COUNT; layout++)
        inputs_free(&self->inputs[layout]);
    expected_free(&self->truth);
}

void verifier_expect(verifier *self, const convrig_problem *problem, const tensor *inputs,
                     fill_kind kind)
{
    bool large = problem_flops(problem) >= LARGE_FLOPS;
    expected_begin(&self->truth,
                   large ? self->settings.reference_for_large : self->settings.reference, problem,
                   inputs,
                   kind == FILL_REAL              ? ANY_VALUES
                   : fill_is_small_integers(kind) ? SMALL_INTEGERS
                                                  : EXACT_VALUES);
}

static void judge(verifier *self, entrant *const *called, size_t count, fill_kind kind,
                  const char *when)
{
    judgement *all = alloc_zeroed(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] =
            (judgement){.output = called[i]->output,
                        .rule = rule_for_fill(called[i]->problem, kind, entrant_math(called[i]))};
    error err;
    double seconds_before = self->truth.seconds;
    bool ok = judge_outputs(&self->truth, all, count, &err);
    for (size_t i = 0; i < count; i++) {
        if (!ok)
            outcome_set(&called[i]->outcome, STATUS_SKIPPED, FAULT_NONE, "%s", err.message);
        else
            called[i]->plausible_math =
                ~entrant_math(called[i]) &
                explain_judgement(called[i]->problem, &all[i], kind, when, &called[i]->outcome);
        if (ok && self->truth.seconds > seconds_before)
            called[i]->outcome.reference_seconds = self->truth.seconds - seconds_before;
        mismatch_free(all[i].wrong);
    }
    free(all);
}

void verify_changed_output(verifier *self, entrant *changed, fill_kind kind, const char *when)
{
    outcome *result = &changed->outcome;
    judge(self, &changed, 1, kind, when);
    if (result->status == STATUS_FAIL) {
        outcome_set(result, STATUS_FAIL, FAULT_REPEATABILITY, "right at first, then %s",
                    result->cause);
    } else if (entrant_live(changed) && !(entrant_math(changed) & CONVRIG_MATH_UNORDERED)) {
        outcome_set(result, STATUS_FAIL, FAULT_REPEATABILITY,
                    "the last bits differ from call to call; would pass as unordered "
                    "(CONVRIG_MATH_UNORDERED)");
        text_set(result->context, sizeof result->context, "%s", when);
    }
}

static void repeat_call(verifier *self, entrant *each, const trial *current)
{
    const input_set *inputs = &self->inputs[each->backend->facts.layout];
    if (each->backend->command.text && !self->settings.repeats)
        return; /* each call may take seconds to start */
    for (int done = 0; done < current->repeats && entrant_live(each); done++) {
        if (!entrant_call(each, inputs, current, done == 0) ||
            tensor_hash(&each->output, self->settings.threads) == each->output_hash)
            continue;
        short_text when = text_short("%s, on call %d%s", trial_when(current).text, done + 2,
                                     done == 0 ? ", over its own earlier output" : "");
        verify_changed_output(self, each, current->data.kind, when.text);
    }
}

/* Gives the entrant the plan that the trial needs, or says that it sits the trial out. */
static bool enter(const verifier *self, entrant *each, const trial *current)
{
    if (!entrant_live(each) || (current->threads && each->backend->facts.memory != CONVRIG_HOST))
        return false;
    /* A command starts afresh at each call, so it has no state to test. */
    if (current->change && each->backend->command.text)
        return false;
    outcome before = each->outcome; /* a live one owns nothing */
    if (entrant_prepare(each, current->threads ? current->threads : self->settings.threads,
                        current->threads ? trial_when(current).text : ""))
        return rule_applies(each->problem, current->data.kind, entrant_math(each));
    /* A backend may refuse a thread count that the user did not ask for. */
    if (current->threads && !status_is_failure(each->outcome.status))
        each->outcome = before;
    return false;
}

/* The reference reads the inputs of whichever layout is filled first. */
static bool fill_inputs(verifier *self, entrant *each, const trial *current, bool first)
{
    const verify_settings *settings = &self->settings;
    convrig_layout layout = each->backend->facts.layout;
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

static void run_trial(verifier *self, const trial *current, entrant *entrants, size_t count)
{
    entrant **called = alloc_zeroed(count, sizeof(entrant *));
    size_t called_count = 0;
    for (entrant *each = entrants; each < entrants + count; each++)
        if (enter(self, each, current) && fill_inputs(self, each, current, called_count == 0) &&
            entrant_call(each, &self->inputs[each->backend->facts.layout], current, false))
            called[called_count++] = each;
    judge(self, called, called_count, current->data.kind, trial_when(current).text);
    for (size_t i = 0; i < called_count; i++) {
        entrant *each = called[i];
        each->first_call_wrong = each->outcome.status == STATUS_FAIL;
        if (each->first_call_wrong || current->repeats)
            each->output_hash = tensor_hash(&each->output, self->settings.threads);
        repeat_call(self, each, current);
    }
    free(called);
}

static void verify_trials(verifier *self, const trial_list *trials, entrant *entrants, size_t count)
{
    for (int layout = 0; layout < LAYOUT_COUNT; layout++)
        inputs_trim(&self->inputs[layout]);
    for (size_t i = 0; i < count; i++) {
        shared_memory_trim(&entrants[i].backend->output);
        entrant_admit(&entrants[i]);
    }
    /* Before planning, which may allocate, and again when the workspaces are known. */
    footprint_check(self, entrants, count);
    for (size_t i = 0; i < count; i++)
        if (entrant_live(&entrants[i]))
            entrant_prepare(&entrants[i], self->settings.threads, "");
    footprint_check(self, entrants, count);

    for (int index = 0; index < trials->count && !interrupt_requested(); index++) {
        for (size_t i = 0; i < count; i++)
            if (entrant_live(&entrants[i]))
                entrants[i].failed_trial = index;
        run_trial(self, &trials->items[index], entrants, count);
    }
    for (entrant *each = entrants; each < entrants + count; each++) {
        if (entrant_live(each))
            each->failed_trial = -1;
        if (entrant_live(each) && interrupt_requested())
            outcome_set(&each->outcome, STATUS_SKIPPED, FAULT_NONE, "interrupted");
    }
}

void verify_case(verifier *self, entrant *entrants, size_t count)
{
    if (!count)
        return;
    trial_list trials =
        trials_for(entrants->problem, self->settings.threads, self->settings.repeats);
    verify_trials(self, &trials, entrants, count);
}

void verify_timed_pass(verifier *self, entrant *entrants, size_t count)
{
    trial_list all = trials_for(entrants->problem, self->settings.threads, 0);
    trial last = all.items[all.count - 1];
    last.repeats = 0; /* the timed calls are compared with this one */
    verify_trials(self, &(trial_list){.items = {last}, .count = 1}, entrants, count);
}

entrant verify_alone(verifier *self, backend *runner, const convrig_problem *problem,
                     const trial *only, uint32_t assumed_math)
{
    entrant alone = entrant_start(runner, problem, self->settings.timeout);
    alone.assumed_math = assumed_math;
    if (only)
        verify_trials(self, &(trial_list){.items = {*only}, .count = 1}, &alone, 1);
    else
        verify_case(self, &alone, 1);
    entrant_finish(&alone);
    return alone;
}

entrant verify_afresh(verifier *self, backend *runner, const convrig_problem *problem,
                      const trial *only, uint32_t assumed_math)
{
    backend_restart(runner);
    return verify_alone(self, runner, problem, only, assumed_math);
}
