/* Between the program's description of a checked call, by offsets, and the timing's, by addresses.
 */
#include "runner/worker/server.h"

convrig_checked_call checked_call_in(const server *self, const check_request *wanted,
                                     void *const buffers[BUFFER_COUNT])
{
    const direction_roles *roles = problem_roles(&self->problem);
    convrig_checked_call call = {.calls_before = wanted->calls_before};
    for (int i = 0; i < CONVRIG_SWAPPED; i++) {
        tensor_id id = i < CHANGED_INPUTS ? roles->data : roles->output;
        size_t bytes = convrig_type_size(problem_tensor_type(&self->problem, id));
        if (wanted->offsets[i] >= 0)
            call.swapped[i] =
                (convrig_element){(char *)buffers[id] + (size_t)wanted->offsets[i] * bytes,
                                  (uint32_t)bytes, wanted->bits[i]};
    }
    if (wanted->negated) {
        call.negated = buffers[roles->data];
        call.negated_type = self->problem.dtype;
        call.negated_count = self->buffers[roles->data].bytes / call.swapped[0].bytes;
    }
    return call;
}

void checked_call_report(const convrig_checked_call *made, sample_result *result)
{
    result->checked_seconds = made->seconds;
    result->seconds_a_timed = made->seconds_a_timed;
    for (int i = 0; i < CONVRIG_SWAPPED; i++)
        result->found[i] = made->swapped[i].bits;
}
