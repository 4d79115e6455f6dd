#include "check/diagnose.h"

#include "base/interrupt.h"
#include "base/numbers.h"
#include "check/explain.h"

#include <stdlib.h>

enum { DIAGNOSES_ON_DEVICE = 3 };

typedef struct {
    bool ran, passed, failed, first_call_wrong;
    uint64_t output_hash;
} attempt;

static attempt attempt_of(candidate again)
{
    attempt result = {again.output.data != NULL, candidate_live(&again),
                      status_is_failure(again.outcome.status), again.first_call_wrong,
                      again.output_hash};
    outcome_free(&again.outcome);
    return result;
}

static attempt retry(verifier *self, const candidate *failed, const trial *only,
                     uint32_t assumed_math)
{
    return attempt_of(verify_afresh(self, failed->runner, failed->problem, only, assumed_math));
}

static bool wrong_with(attempt again, uint64_t output_hash)
{
    return again.first_call_wrong && again.output_hash == output_hash;
}

static bool has_wrong_values(const candidate *failed)
{
    return failed->first_call_wrong && failed->outcome.fault != FAULT_MEMORY;
}

static bool device_has_died(candidate *failed)
{
    runner *kernel = failed->runner;
    if (kernel->memory != CONVRIG_CUDA || failed->outcome.status == STATUS_FAIL)
        return false;
    error err;
    double start = clock_seconds();
    bool works = kernel->kind->device_works(kernel, &err);
    kernel->seconds += clock_seconds() - start;
    if (works || interrupt_requested())
        return false;
    outcome_set(&failed->outcome, STATUS_SKIPPED, FAULT_NONE,
                "the device is at fault, not the kernel: a trivial probe fails too (%s), after: %s",
                err.message, failed->outcome.cause);
    return true;
}

/* Keeps the shortest run of earlier cases, by doubling, after which it fails again. */
static bool find_sequence(verifier *self, candidate *failed)
{
    outcome *result = &failed->outcome;
    size_t all = (size_t)min64((int64_t)result->earlier_count, LONGEST_SEQUENCE);
    for (size_t length = 1; !interrupt_requested(); length = 2 * length < all ? 2 * length : all) {
        const conv_problem *first = result->earlier + result->earlier_count - length;
        runner_restart(failed->runner);
        for (size_t i = 0; i < length; i++)
            attempt_of(verify_alone(self, failed->runner, first + i, NULL, 0));
        if (attempt_of(verify_alone(self, failed->runner, failed->problem, NULL, 0)).failed) {
            memmove(result->earlier, first, length * sizeof *first);
            result->earlier_count = length;
            return true;
        }
        if (length == all)
            break;
    }
    result->earlier_count = 0;
    return false;
}

static void blame_chance(outcome *result)
{
    outcome_set(
        result, result->status, result->fault == FAULT_MEMORY ? FAULT_MEMORY : FAULT_REPEATABILITY,
        "differs from run to run, as in a race (--repeat N hunts for it): %s", result->cause);
}

static bool depends_on_earlier_cases(verifier *self, candidate *failed)
{
    outcome *result = &failed->outcome;
    if (!result->earlier_count || !retry(self, failed, NULL, 0).passed) {
        result->earlier_count = 0;
        return false;
    }
    if (find_sequence(self, failed))
        outcome_set(result, result->status, FAULT_REPEATABILITY,
                    "passes in a fresh worker, so it keeps state from earlier cases: %s",
                    result->cause);
    else
        blame_chance(result);
    return true;
}

/* Whether the failing call goes differently when it is the first that a worker makes. */
static bool depends_on_earlier_calls(verifier *self, candidate *failed, const trial *alone)
{
    outcome *result = &failed->outcome;
    attempt first = retry(self, failed, alone, 0);
    bool unordered = result->math & CONVRIG_MATH_UNORDERED;
    if (wrong_with(first, failed->output_hash) || (unordered && !first.passed))
        return false;
    attempt whole = retry(self, failed, NULL, 0);
    if (unordered ? !whole.first_call_wrong : !wrong_with(whole, failed->output_hash))
        blame_chance(result);
    else if (first.passed)
        outcome_set(result, STATUS_FAIL, FAULT_REPEATABILITY,
                    "right on a first call, so it keeps stale state from earlier calls: %s",
                    result->cause);
    return result->fault == FAULT_REPEATABILITY;
}

static bool depends_on_thread_count(verifier *self, candidate *failed, trial alone)
{
    int threads = alone.threads ? alone.threads : self->settings.threads;
    alone.threads = alone.threads ? 0 : 1;
    if (failed->runner->memory != CONVRIG_HOST || alone.threads == threads)
        return false;
    attempt other = retry(self, failed, &alone, 0);
    if (!other.passed || !other.ran)
        return false;
    outcome *result = &failed->outcome;
    outcome_set(result, STATUS_FAIL, result->fault, "depends on the thread count: %s",
                result->cause);
    return true;
}

/* The range fills are the first to hold both zeros and extreme values. */
static bool depends_on_zeros(verifier *self, candidate *failed, trial alone)
{
    if (alone.data.kind != FILL_RANGE && alone.data.kind != FILL_MOSTLY_ZERO_RANGE)
        return false;
    alone.data.kind = alone.data.kind == FILL_RANGE ? FILL_ZEROS : FILL_MOSTLY_ZERO;
    if (!retry(self, failed, &alone, 0).first_call_wrong)
        return false;
    outcome_set(&failed->outcome, STATUS_FAIL, FAULT_LOGIC, "wrong on zeros among the inputs");
    return true;
}

/* Two products of 255 and 63 still fit 16 bits. */
static bool saturates_in_pairs(verifier *self, candidate *failed, trial alone)
{
    if (!fill_spans_type(alone.data.kind, failed->problem) || alone.data.kind == FILL_NEGATIVE ||
        failed->outcome.fault != FAULT_PRECISION || failed->has_symptom)
        return false;
    fill_kind original = alone.data.kind;
    alone.data.kind = FILL_SEVEN_BITS;
    if (!retry(self, failed, &alone, 0).passed)
        return false;
    /* The real fill has other scales too, which may be the cause. */
    alone.data.kind = FILL_RANGE;
    if (original == FILL_REAL && retry(self, failed, &alone, 0).passed)
        return false;
    outcome_set(&failed->outcome, STATUS_FAIL, FAULT_PRECISION,
                "products saturate in pairs: right only while two of them fit 16 bits, as with "
                "7-bit weights");
    return true;
}

static bool depends_on_how_it_is_called(verifier *self, candidate *failed)
{
    trial alone = failed->last_trial;
    alone.repeats = 0;
    alone.open_ended = false;
    return (runner_is_resident(failed->runner) && (depends_on_earlier_calls(self, failed, &alone) ||
                                                   depends_on_thread_count(self, failed, alone))) ||
           depends_on_zeros(self, failed, alone) || saturates_in_pairs(self, failed, alone);
}

static void try_undeclared_math(verifier *self, candidate *failed)
{
    for (const named_value *kind = math_by_tightness; kind->name; kind++) {
        if (!(failed->plausible_math & kind->value) ||
            !retry(self, failed, NULL, (uint32_t)kind->value).passed)
            continue;
        outcome_set(
            &failed->outcome, STATUS_FAIL, FAULT_PRECISION,
            "would pass as %s on this case, but does not declare %s", kind->name,
            failed->runner->kind->spell_math(failed->runner, name_of(math_names, kind->value))
                .text);
        return;
    }
}

/* Probes the device first: if that has died, the kernel is not to blame. */
static bool is_worth_running_again(candidate *failed)
{
    outcome *result = &failed->outcome;
    if (!status_is_failure(result->status))
        return false;
    /* A debugger should stop at the fault only once, a hang takes too long to repeat, and these
     * runs make no timed calls. */
    if (failed->runner->in_process || device_has_died(failed) || result->status == STATUS_TIMEOUT ||
        result->while_timed) {
        result->earlier_count = 0;
        return false;
    }
    return result->earlier_count || has_wrong_values(failed);
}

static void run_again(verifier *self, candidate *failed)
{
    bool explained = depends_on_earlier_cases(self, failed) || !has_wrong_values(failed) ||
                     depends_on_how_it_is_called(self, failed);
    if (!explained)
        try_undeclared_math(self, failed);
    runner_restart(failed->runner);
}

static void leave_undiagnosed(candidate *failed)
{
    outcome *result = &failed->outcome;
    outcome_set(result, result->status, result->fault, "%s; not diagnosed", result->cause);
    /* Earlier cases make the reproducing command long, so they are kept only for a backend that has
     * shown stale state. */
    if (failed->runner->has_stale_state || !result->earlier_count)
        return;
    text_append(result->context, sizeof result->context, ", after %zu other case%s in its worker",
                failed->cases_before, text_plural((int64_t)failed->cases_before));
    result->earlier_count = 0;
}

void diagnose(verifier *self, candidate *failed)
{
    if (is_worth_running_again(failed))
        run_again(self, failed);
}

void diagnose_sparingly(verifier *self, candidate *failed)
{
    runner *kernel = failed->runner;
    if (!is_worth_running_again(failed))
        return;
    if (kernel->memory == CONVRIG_CUDA && ++kernel->to_diagnose > DIAGNOSES_ON_DEVICE) {
        leave_undiagnosed(failed);
        return;
    }
    run_again(self, failed);
    kernel->has_stale_state |= failed->outcome.earlier_count > 0;
}

void diagnose_add_note(const runner *kernel, string_list *notes)
{
    if (kernel->to_diagnose > DIAGNOSES_ON_DEVICE)
        string_list_take(notes,
                         alloc_format("%s: only the first %d failures were diagnosed, so one "
                                      "fault may show as two patterns; a case that runs "
                                      "alone is diagnosed",
                                      kernel->label, DIAGNOSES_ON_DEVICE));
}
