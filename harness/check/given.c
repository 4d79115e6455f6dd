#include "check/given.h"

#include "check/coherence.h"
#include "check/explain.h"

#include <stdlib.h>

/* From here on, the widened bound of plain f32 sums can reach a thousandth of S. */
enum { LONG_SUM = 1 << 15 };

typedef struct {
    const given_tensors *given;
    const conv_problem *problem;
    bool generated;
    double coherence;
} subject;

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

static bool judge_as(verifier *judge, const subject *it, uint32_t math, judgement *judged,
                     error *err)
{
    *judged = (judgement){.output = it->given->tensors[problem_output(it->problem)],
                          .bound = it->generated
                                       ? bound_for_fill(it->problem, it->given->data->kind, math)
                                       : bound_for_own_tensors(it->problem, math, it->coherence)};
    return judge_outputs(&judge->expected, judged, 1, err);
}

/* One output cannot prove which math made it, so this is a hint beside the cause. */
static void hint_at_math(verifier *judge, const subject *it, uint32_t math, uint32_t plausible,
                         outcome *result)
{
    for (const named_value *kind = math_by_tightness; kind->name; kind++) {
        judgement judged;
        if (!(plausible & kind->value) ||
            !judge_as(judge, it, math | (uint32_t)kind->value, &judged, &(error){0}))
            continue;
        bool passes = !judged.wrong;
        mismatch_free(judged.wrong);
        if (passes) {
            text_append(result->cause, sizeof result->cause,
                        "; this folder would pass as %s (--math %s)", kind->name,
                        name_of(math_names, kind->value));
            return;
        }
    }
}

/* On a long sum, and sooner with declared math, the bound may exceed the result itself. */
static bool zeros_would_pass(verifier *judge, const subject *it, uint32_t math)
{
    judgement zeros = {.output = it->given->tensors[problem_output(it->problem)],
                       .bound = bound_for_own_tensors(it->problem, math, it->coherence)};
    zeros.output.data = calloc(tensor_bytes(&zeros.output), 1);
    bool passes = !zeros.output.data ||
                  (judge_outputs(&judge->expected, &zeros, 1, &(error){0}) && !zeros.wrong);
    mismatch_free(zeros.wrong);
    free(zeros.output.data);
    return passes;
}

outcome check_given(verifier *judge, const given_tensors *given, uint32_t math)
{
    subject it = {given, given->problem, matches_fill(given, judge->settings.threads), 0};
    fill_kind kind = it.generated ? given->data->kind : FILL_REAL;
    outcome result = outcome_start();
    result.math = math;
    if (!fill_has_rounds(kind) && !bound_applies(it.problem, kind, math)) {
        outcome_set(&result, STATUS_UNSUPPORTED, FAULT_NONE,
                    "the %s pass does not apply to this math", fill_name(given->data).text);
        return result;
    }
    if (!it.generated)
        it.coherence = sign_coherence(it.problem, given->tensors);
    verifier_expect(judge, it.problem, given->tensors, kind);

    judgement judged;
    error err;
    if (!judge_as(judge, &it, math, &judged, &err)) {
        outcome_set(&result, STATUS_SKIPPED, FAULT_NONE, "%s", err.message);
        return result;
    }
    result.reference_seconds = judge->expected.seconds;
    short_text when = it.generated
                          ? trial_when(&(trial){.data = *given->data})
                          : text_short("on your own tensors, with the bound widened for sums "
                                       "that share a sign");
    uint32_t plausible = explain_judgement(it.problem, &judged, kind, when.text, &result);
    if (!it.generated && judged.wrong && !plausible && result.fault == FAULT_PRECISION &&
        !judged.wrong->signs[SIGN_INFINITE])
        result.fault = FAULT_LOGIC; /* there is no exact pass here to have ruled that out */
    if (!it.generated && !judged.wrong)
        text_set(result.context, sizeof result.context, "%s", when.text);
    if (!it.generated && !judged.wrong && (math || problem_reduction(it.problem) >= LONG_SUM) &&
        zeros_would_pass(judge, &it, math))
        outcome_set(&result, STATUS_SKIPPED, FAULT_NONE,
                    "%s the bound would pass zeros too; judge exported tensors instead",
                    math ? "with this math" : "on sums this long");
    mismatch_free(judged.wrong);
    hint_at_math(judge, &it, math, plausible & ~math, &result);
    return result;
}
