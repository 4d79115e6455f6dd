#include "timing/roofs.h"

#include "base/interrupt.h"

#include <math.h>
#include <stdio.h>

/* A card may have faster instructions than those that its roof is measured with. */
static const double DEVICE_MARGIN = 8;

static double device_roof(roofs *self, convrig_device_roof roof)
{
    if (self->device_measured[roof])
        return self->device[roof];
    reply answer =
        worker_ask_device(&self->gpu, &(request){.kind = REQUEST_DEVICE_PEAK, .roof = roof});
    if (answer.status != REPLY_OK && !interrupt_requested())
        fprintf(stderr, "convrig: a roof of the GPU could not be measured: %s\n", answer.note);
    self->device_measured[roof] = true;
    self->device[roof] = answer.status == REPLY_OK ? answer.peak : 0;
    return self->device[roof];
}

static peaks device_peaks(roofs *self, const candidate *timed)
{
    if (self->gpu.setup.emulated)
        return (peaks){0};
    bool f32 = timed->problem->dtype == CONVRIG_F32, tf32 = timed->outcome.math & CONVRIG_MATH_TF32;
    double flops = device_roof(self, f32 && !tf32 ? CONVRIG_ROOF_FMA : CONVRIG_ROOF_TENSOR);
    /* Tensor cores take TF32 at half the rate of the 16-bit types, and the 8-bit ones at twice it.
     */
    flops *= timed->problem->dtype & CONVRIG_8_BIT ? 2 : 1;
    return (peaks){f32 && tf32 ? flops / 2 : flops, device_roof(self, CONVRIG_ROOF_COPY)};
}

peaks roofs_for(roofs *self, const candidate *timed)
{
    if (timed->runner->memory != CONVRIG_HOST)
        return device_peaks(self, timed);
    if (!self->host_measured)
        self->host = peaks_of_host(self->machine);
    self->host_measured = true;
    peaks found = self->host;
    found.flops *= timed->problem->dtype & INTEGER_TYPES ? peaks_integer_speedup() : 1;
    return found;
}

peaks roofs_ceiling(roofs *self, const candidate *timed)
{
    size_t bytes = convrig_type_size(timed->problem->dtype);
    bytes = bytes == 4 && timed->outcome.math & CONVRIG_MATH_TF32 ? 2 : bytes;
    if (timed->runner->memory == CONVRIG_HOST)
        return peaks_ceiling_of_host(self->machine, bytes);
    if (self->gpu.setup.emulated)
        return (peaks){0};
    /* Tensor cores can do f32 too, in several steps. */
    return (peaks){DEVICE_MARGIN * device_roof(self, CONVRIG_ROOF_TENSOR), INFINITY};
}
