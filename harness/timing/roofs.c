#include "timing/roofs.h"

#include "base/interrupt.h"

#include <stdio.h>

static const double SECONDS_ALLOWED = 120;

/* In a worker of its own, so that a fault here cannot be taken for the kernel's. */
static double device_roof(roofs *self, const worker *like, convrig_device_roof roof)
{
    if (self->device_measured[roof])
        return self->device[roof];
    worker own = {.setup = like->setup, .in_process = like->in_process};
    own.setup.library[0] = '\0';
    reply answer = worker_ask(&own, &(request){.kind = REQUEST_DEVICE_PEAK, .roof = roof}, NULL,
                              SECONDS_ALLOWED);
    worker_stop(&own);
    if (answer.status != REPLY_OK && !interrupt_requested())
        fprintf(stderr, "convrig: a roof of the GPU could not be measured: %s\n", answer.note);
    self->device_measured[roof] = true;
    self->device[roof] = answer.status == REPLY_OK ? answer.peak : 0;
    return self->device[roof];
}

static peaks device_peaks(roofs *self, const candidate *timed)
{
    const worker *like = &timed->backend->worker;
    if (like->setup.emulated)
        return (peaks){0};
    bool f32 = timed->problem->needs & CONVRIG_F32, tf32 = timed->outcome.math & CONVRIG_MATH_TF32;
    double flops = device_roof(self, like, f32 && !tf32 ? CONVRIG_ROOF_FMA : CONVRIG_ROOF_TENSOR);
    /* Tensor cores take TF32 at half the rate of the 16-bit types. */
    return (peaks){f32 && tf32 ? flops / 2 : flops, device_roof(self, like, CONVRIG_ROOF_COPY)};
}

static peaks host_peaks(roofs *self, const machine *host)
{
    if (!self->host_measured)
        self->host = peaks_of_host(host);
    self->host_measured = true;
    return self->host;
}

void roofs_fill(roofs *self, const machine *host, candidate *timed)
{
    bool on_host = timed->backend->facts.memory == CONVRIG_HOST;
    peaks found = on_host ? host_peaks(self, host) : device_peaks(self, timed);
    timed->outcome.time.peak_flops = found.flops;
    timed->outcome.time.peak_bytes = found.bytes;
}
