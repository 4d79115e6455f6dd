#include "runner/cuda_reference.h"

static const double SECONDS_ALLOWED = 600;

static bool convolve(void *context, const conv_problem *problem, const reference_inputs *in,
                     double *out, int threads, error *err)
{
    cuda_reference *self = context;
    const double *sources[TENSOR_COUNT] = {in->x, in->w, in->bias, in->dy};
    int fds[TENSOR_COUNT];
    size_t bytes[TENSOR_COUNT];
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        fds[id] = -1;
        if (!problem_has(problem, id))
            continue;
        bytes[id] = (size_t)problem_elements(problem, id) * sizeof(double);
        if (!shared_memory_reserve(&self->arrays[id], bytes[id], err))
            return false;
        fds[id] = self->arrays[id].fd;
        if (problem_reads(problem, id))
            memcpy(self->arrays[id].pages, sources[id], bytes[id]);
    }
    request message = {.kind = REQUEST_REFERENCE, .prepare = {*problem, threads}};
    reply answer = worker_ask(&self->worker, &message, fds, SECONDS_ALLOWED);
    if (answer.status != REPLY_OK) {
        worker_stop(&self->worker);
        return error_fail(err, "the GPU's reference failed (--reference fast avoids it): %s",
                          answer.note);
    }
    tensor_id output = problem_output(problem);
    memcpy(out, self->arrays[output].pages, bytes[output]);
    return true;
}

bool cuda_reference_open(cuda_reference *self, const cpu_set_t *cpus, int device_index,
                         reference_method *method, error *err)
{
    *self = (cuda_reference){.worker = worker_describe("", cpus, device_index)};
    reply answer =
        worker_ask(&self->worker, &(request){.kind = REQUEST_PROBE_DEVICE}, NULL, SECONDS_ALLOWED);
    if (answer.status != REPLY_OK) {
        worker_stop(&self->worker);
        return error_fail(err, "--reference cuda is unavailable: %s", answer.note);
    }
    *method = (reference_method){convolve, self};
    return true;
}

void cuda_reference_close(cuda_reference *self)
{
    worker_stop(&self->worker);
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        shared_memory_free(&self->arrays[id]);
}
