#include "check/repeat.h"

#include "base/interrupt.h"
#include "check/outputs.h"

#include <inttypes.h>

/* Fewer further calls than this would add little to those of the trials. */
enum { FEWEST_WORTH_MAKING = 8 };
static const double SECONDS_A_REQUEST = 0.1;

void verify_changed_output(verifier *self, candidate *changed, fill_kind kind, const char *when)
{
    outcome *result = &changed->outcome;
    bool unordered = candidate_math(changed) & CONVRIG_MATH_UNORDERED;
    (unordered ? check_outputs : check_outputs_in_full)(self, &changed, 1, kind, when);
    if (result->status == STATUS_FAIL) {
        outcome_set(result, STATUS_FAIL, FAULT_REPEATABILITY, "right at first, then %s",
                    result->cause);
    } else if (candidate_live(changed) && !unordered) {
        outcome_set(result, STATUS_FAIL, FAULT_REPEATABILITY,
                    "the last bits differ from call to call; would pass as unordered (%s)",
                    changed->runner->kind->spell_math(changed->runner, "unordered").text);
        text_set(result->context, sizeof result->context, "%s", when);
    }
}

/* Returns how many calls it made. */
static int64_t call_again(verifier *self, candidate *each, const trial *current, int64_t done,
                          call_request request)
{
    bool ran = candidate_call(each, &self->inputs[each->runner->layout], current, request);
    int64_t made = each->last_call.calls;
    if (ran && tensor_hash(&each->output, self->settings.threads) != each->output_hash) {
        short_text when =
            text_short("%s, on call %" PRId64 "%s", trial_when(current).text, 1 + done + made,
                       request.keep_output ? ", over its own earlier output" : "");
        verify_changed_output(self, each, current->data.kind, when.text);
    }
    return made;
}

static void call_while_cheap(verifier *self, candidate *each, const trial *current, int64_t done)
{
    call_allowance allowed = each->allowance;
    if (each->last_call.seconds * FEWEST_WORTH_MAKING > allowed.seconds)
        return;
    double end = clock_seconds() + allowed.seconds, left = allowed.seconds;
    for (; left > 0 && done < allowed.calls && candidate_live(each); left = end - clock_seconds())
        done += call_again(self, each, current, done,
                           (call_request){.calls = allowed.calls - done, .seconds = left});
    each->runner->fails_when_repeated |= status_is_failure(each->outcome.status);
}

void repeat_calls(verifier *self, candidate *each, const trial *current)
{
    bool resident = runner_is_resident(each->runner);
    if (!resident && !self->settings.repeats)
        return; /* each call may take seconds to start */
    int64_t done = 0;
    if (current->repeats && candidate_live(each)) {
        done += call_again(self, each, current, done,
                           (call_request){.keep_output = true, .watch = each->allowance.watch});
        each->allowance.watch = false;
    }
    while (done < current->repeats && candidate_live(each) && !interrupt_requested())
        done += call_again(
            self, each, current, done,
            (call_request){.calls = current->repeats - done, .seconds = SECONDS_A_REQUEST});
    if (current->open_ended && resident && candidate_live(each))
        call_while_cheap(self, each, current, done);
}
