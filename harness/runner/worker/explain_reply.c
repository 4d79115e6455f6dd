#include "runner/worker/explain_reply.h"

#include <inttypes.h>

static short_text describe_violation(const conv_problem *problem, const violation *found)
{
    static const char *const verbs[] = {"touched", "read", "wrote"};
    const char *verb = verbs[found->access];
    bool workspace = found->buffer == BUFFER_WORKSPACE;
    const char *name = workspace ? "the workspace" : problem_tensor_name(problem, found->buffer);
    short_text place =
        text_short("byte offset %" PRId64 " of %" PRId64, found->offset, found->buffer_bytes);
    switch (found->kind) {
    case VIOLATION_OUTSIDE:
        return text_short("%s %s of %s, at %s", verb,
                          found->offset < 0 ? "before the start" : "past the end", name,
                          place.text);
    case VIOLATION_INPUT:
        return text_short("wrote to the input %s, at %s", name, place.text);
    case VIOLATION_OLD_ADDRESS:
        return text_short("%s %s at its address in an earlier call, at %s; buffers may move", verb,
                          name, place.text);
    case VIOLATION_LATE:
        return text_short("%s %s after the call had returned, at %s", verb, name, place.text);
    case VIOLATION_STACK:
        return text_short("segmentation fault: the stack overflowed");
    case VIOLATION_MISALIGNED:
        return text_short("segmentation fault: an aligned vector access to an address that is not "
                          "aligned, or a garbage pointer");
    default:
        return text_short(
            "segmentation fault: %s %s", verb,
            (uint64_t)found->offset < 1 << 20
                ? text_short("a null pointer, at byte offset %" PRId64, found->offset).text
                : "an address that is near no buffer");
    }
}

void explain_reply(const runner_task *task, const reply *answer, const char *function)
{
    static const row_status statuses[] = {
        [REPLY_OK] = STATUS_PASS,
        [REPLY_UNSUPPORTED] = STATUS_UNSUPPORTED,
        [REPLY_UNAVAILABLE] = STATUS_UNAVAILABLE,
        [REPLY_ERROR] = STATUS_ERROR,
        [REPLY_WRONG_OUTPUT] = STATUS_FAIL,
        [REPLY_NO_MEMORY] = STATUS_SKIPPED,
        [REPLY_DEVICE_ERROR] = STATUS_CRASH,
        [REPLY_VIOLATION] = STATUS_FAIL,
        [REPLY_CRASHED] = STATUS_CRASH,
        [REPLY_TIMED_OUT] = STATUS_TIMEOUT,
        [REPLY_INTERRUPTED] = STATUS_SKIPPED,
        [REPLY_NO_WORKER] = STATUS_SKIPPED,
    };
    row_status status = statuses[answer->status];
    outcome *result = task->outcome;
    if (answer->violation.kind)
        outcome_set(result, status, FAULT_MEMORY, "%s",
                    describe_violation(task->problem, &answer->violation).text);
    else if (answer->status == REPLY_CRASHED)
        outcome_set(result, status, FAULT_NONE, "the worker %s", answer->note);
    else if (answer->status == REPLY_TIMED_OUT)
        outcome_set(result, status, FAULT_NONE, "%s %s; --timeout allows longer", function,
                    answer->note);
    else
        outcome_set(result, status, FAULT_NONE, "%s", answer->note);
    if (status_is_failure(status))
        text_set(result->context, sizeof result->context, "in %s%s%s", function,
                 *task->when ? ", " : "", task->when);
    if (*answer->source_line)
        text_append(result->context, sizeof result->context, ", at %s", answer->source_line);
}
