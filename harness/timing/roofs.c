#include "timing/roofs.h"

void roofs_fill(roofs *self, const machine *host, entrant *timed)
{
    if (timed->backend->facts.memory != CONVRIG_HOST)
        return;
    if (!self->host_measured)
        self->host = peaks_of_host(host);
    self->host_measured = true;
    timed->outcome.time.peak_flops = self->host.flops;
    timed->outcome.time.peak_bytes = self->host.bytes;
}
