#include "check/given.h"

#include "check/explain.h"
#include "check/misreadings.h"
#include "check/outputs.h"

#include <stdlib.h>

/* From here on, the widened bound of plain f32 sums can reach a thousandth of S. */
enum { LONG_SUM = 1 << 15 };

/* Everything that stays the same while one folder is judged under different math. */
typedef struct {
    const given_tensors *given;
    expected_output *expected;
    bool generated; /* the inputs are still those of their fill */
    double coherence, flushed;
} given_check;

static bool matches_fill(const given_tensors *given, int threads)
{
    bool same = given->data != NULL;
    for (tensor_id id = 0; same && id < TENSOR_COUNT; id++) {
        if (!problem_reads(given->problem, id))
            continue;
        tensor made = given->tensors[id];
        made.data = alloc_checked(malloc(tensor_bytes(&made)));
        fill_tensor(given->data, given->problem, id, given->seed, &made, threads);
        same = memcmp(made.data, given->tensors[id].data, tensor_bytes(&made)) == 0;
        free(made.data);
    }
    return same;
}

static judgement judgement_for(const given_check *check, uint32_t math)
{
    const conv_problem *problem = check->given->problem;
    return (judgement){
        .output = check->given->tensors[problem_output(problem)],
        .bound = check->generated
                     ? bound_for_fill(problem, check->given->data->kind, math)
                     : bound_for_own_tensors(problem, math, check->coherence, check->flushed)};
}

static bool passes(const given_check *check, judgement judged)
{
    bool passed = judge_outputs(check->expected, &judged, 1, &(error){0}) && !judged.wrong;
    mismatch_free(judged.wrong);
    return passed;
}

/* One output cannot prove which math made it, so this is a hint beside the cause. */
static void hint_at_math(const given_check *check, uint32_t plausible, outcome *result)
{
    for (const named_value *kind = math_by_tightness; kind->name; kind++) {
        if (plausible & kind->value &&
            passes(check, judgement_for(check, result->math | (uint32_t)kind->value))) {
            text_append(result->cause, sizeof result->cause,
                        "; this folder would pass as %s (--math %s)", kind->name,
                        name_of(math_names, kind->value));
            return;
        }
    }
}

/* On a long sum, and sooner with declared math, the bound may exceed the result itself. */
static bool zeros_would_pass(const given_check *check, uint32_t math)
{
    judgement zeros = judgement_for(check, math);
    zeros.output.data = calloc(tensor_bytes(&zeros.output), 1);
    bool passed = !zeros.output.data || passes(check, zeros);
    free(zeros.output.data);
    return passed;
}

outcome check_given(verifier *self, const given_tensors *given, uint32_t math)
{
    const conv_problem *problem = given->problem;
    bool generated = matches_fill(given, self->settings.threads);
    fill_kind kind = generated ? given->data->kind : FILL_REAL;
    outcome result = outcome_start();
    result.math = math;
    if (!fill_has_rounds(kind) && !bound_applies(problem, kind, math)) {
        outcome_set(&result, STATUS_UNSUPPORTED, FAULT_NONE,
                    "the %s fill does not apply to this math", fill_name(given->data).text);
        return result;
    }
    given_check check = {given, &self->expected, generated,
                         generated ? 0 : sign_coherence(problem, given->tensors),
                         generated ? 0 : loss_by_flushing(problem, given->tensors)};
    verifier_expect(self, problem, given->tensors, kind);

    short_text when = generated ? trial_when(&(trial){.data = *given->data})
                                : text_short("on your own tensors, with the bound widened for sums "
                                             "that share a sign");
    judgement judged = judgement_for(&check, math);
    error err;
    /* A user's own tensors have no exact fill, so checksums would leave their logic unchecked. */
    if (generated ? !judge_filled(self, &judged, 1, when.text, &err)
                  : !judge_outputs(&self->expected, &judged, 1, &err)) {
        outcome_set(&result, STATUS_SKIPPED, FAULT_NONE, "%s", err.message);
        return result;
    }
    result.reference_seconds = self->expected.seconds;
    result.by_checksums = judged.by_checksums;
    uint32_t plausible = explain_judgement(problem, &judged, kind, when.text, &result);
    /* Flushed inputs can make errors of any size. */
    if (judged.wrong && check.flushed > 0 && !(math & CONVRIG_MATH_FLUSH) &&
        passes(&check, judgement_for(&check, math | CONVRIG_MATH_FLUSH))) {
        plausible = CONVRIG_MATH_FLUSH;
        result.fault = FAULT_PRECISION;
    }
    if (!generated && judged.wrong && !plausible && result.fault == FAULT_PRECISION &&
        !judged.wrong->signs[SIGN_INFINITE])
        result.fault = FAULT_LOGIC; /* there is no exact fill here to have ruled that out */
    plausible = explain_by_misreading(self, &judged, &result) ? 0 : plausible;
    if (!generated && !judged.wrong) {
        text_set(result.context, sizeof result.context, "%s", when.text);
        if ((math || problem_reduction(problem) >= LONG_SUM) && !(problem->dtype & INTEGER_TYPES) &&
            zeros_would_pass(&check, math))
            outcome_set(&result, STATUS_SKIPPED, FAULT_NONE,
                        "%s the bound would pass zeros too; judge exported tensors instead",
                        math ? "with this math" : "on sums this long");
    }
    mismatch_free(judged.wrong);
    hint_at_math(&check, plausible & ~math, &result);
    return result;
}
