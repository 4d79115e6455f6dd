#include "runner/worker/server.h"

#include "tensor/poison.h"
#include "tensor/tensor.h"

bool server_on_device(const server *self)
{
    return self->backend->memory == CONVRIG_CUDA;
}

convrig_call server_call(const server *self, void *const buffers[BUFFER_COUNT])
{
    return (convrig_call){.problem = &self->abi_problem,
                          .options = self->setup.options,
                          .user = self->backend->user,
                          .threads = self->threads,
                          .stream = self->device_info.stream,
                          .x = buffers[TENSOR_X],
                          .w = buffers[TENSOR_W],
                          .bias = buffers[TENSOR_BIAS],
                          .y = buffers[TENSOR_Y],
                          .workspace = buffers[BUFFER_WORKSPACE],
                          .scale = buffers[TENSOR_SCALE],
                          .residual = buffers[TENSOR_RESIDUAL]};
}

static const char *plan_note(server *self)
{
    self->plan.note[sizeof self->plan.note - 1] = '\0';
    return self->plan.note;
}

bool server_check_status(server *self, convrig_status status, const char *function, reply *answer)
{
    if (status == CONVRIG_OK)
        return true;
    if (self->python)
        return python_explain(self, answer);
    const char *note = plan_note(self);
    bool refusal = status == CONVRIG_UNSUPPORTED || status == CONVRIG_UNAVAILABLE;
    short_text what = status == CONVRIG_ERROR ? text_short("an error")
                      : refusal               ? text_short("a refusal, which only prepare may")
                                : text_short("%d, which is not a status", (int)status);
    return reply_fail(answer, REPLY_ERROR, "%s returned %s%s%s", function, what.text,
                      *note ? ": " : "", note);
}

void server_release(server *self)
{
    if (self->device)
        device_free(self);
    if (self->planned && self->backend->release)
        self->backend->release(&self->plan);
    self->planned = false;
    host_sample_free(self);
    for (int id = 0; id < BUFFER_COUNT; id++)
        guarded_free(&self->buffers[id]);
}

static void describe_buffers(server *self)
{
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        tensor t = tensor_describe(&self->problem, id, self->backend->layout);
        self->buffers[id] =
            (guarded_buffer){.bytes = problem_has(&self->problem, id) ? tensor_bytes(&t) : 0,
                             .slack_pattern = poison_pattern(POISON_SLACK, t.type),
                             .input = problem_reads(&self->problem, id)};
    }
    self->buffers[BUFFER_WORKSPACE] =
        (guarded_buffer){.bytes = self->plan.workspace_bytes,
                         .slack_pattern = poison_pattern(POISON_SLACK, CONVRIG_F32)};
}

static bool prepare(server *self, const request *message, reply *answer)
{
    server_release(self);
    if (server_on_device(self) && !load_device(self, answer))
        return false;
    self->problem = message->prepare.problem;
    self->abi_problem = abi_problem(&self->problem);
    self->threads = message->prepare.threads;
    self->plan = (convrig_plan){0};
    convrig_call call = server_call(self, (void *[BUFFER_COUNT]){0});
    convrig_status status =
        self->backend->prepare ? self->backend->prepare(&call, &self->plan) : CONVRIG_OK;
    if (status == CONVRIG_UNSUPPORTED || status == CONVRIG_UNAVAILABLE)
        return reply_fail(answer,
                          status == CONVRIG_UNSUPPORTED ? REPLY_UNSUPPORTED : REPLY_UNAVAILABLE,
                          "%s", *plan_note(self) ? plan_note(self) : "prepare gave no reason");
    if (!server_check_status(self, status, "prepare", answer))
        return false;
    self->planned = true;
    describe_buffers(self);
    answer->math = self->plan.math;
    answer->workspace_bytes = self->plan.workspace_bytes;
    text_set(answer->note, sizeof answer->note, "%s", plan_note(self));
    return true;
}

reply server_answer(server *self, const request *message, const int fds[TENSOR_COUNT])
{
    reply answer = {0};
    switch (message->kind) {
    case REQUEST_LOAD:
        self->setup = message->setup;
        load_backend(self, fds ? fds[LOAD_FD_TRACEBACK] : -1, &answer);
        break;
    case REQUEST_PREPARE:
        prepare(self, message, &answer);
        break;
    case REQUEST_PACK:
    case REQUEST_RUN:
        server_make_calls(self, message, fds, &answer);
        break;
    case REQUEST_SAMPLE:
        (server_on_device(self) ? device_sample : host_sample)(self, message->sample, &answer);
        break;
    case REQUEST_RELEASE:
        server_release(self);
        break;
    case REQUEST_REPEAT_OVERRUN:
        break;
    case REQUEST_LIBRARIES:
        list_files(self, fds[0]);
        break;
    case REQUEST_PROBE_DEVICE:
        if (load_device(self, &answer))
            device_check(self->device->probe(), &answer);
        break;
    case REQUEST_DEVICE_PEAK:
        if (load_device(self, &answer))
            device_check(self->device->peak(message->roof, &answer.peak), &answer);
        break;
    case REQUEST_REFERENCE:
        if (load_device(self, &answer))
            device_reference(self, &message->prepare.problem, fds, &answer);
        break;
    }
    text_set(answer.device, sizeof answer.device, "%s", self->device_info.name);
    text_set(answer.versions, sizeof answer.versions, "%s", self->device_info.versions);
    return answer;
}
