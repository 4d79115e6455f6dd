#include "runner/compile_time.h"

#include <math.h>

static const double SECONDS_ON_HOST = 120, SECONDS_ON_DEVICE = 600;
/* A user who gives a timeout wants hangs cut short. Only the very first call then gets more than
 * the kernel has shown that it needs. */
static const double SECONDS_ONCE = 60;

double compile_time_allowed(const compile_time *self, bool timeout_given, bool on_device)
{
    double least = timeout_given ? self->has_tried ? 0 : SECONDS_ONCE
                   : on_device   ? SECONDS_ON_DEVICE
                                 : SECONDS_ON_HOST;
    return fmax(least, floor(2 * self->longest));
}

void compile_time_note(compile_time *self, bool returned, double seconds)
{
    self->has_tried = true;
    self->longest = returned ? fmax(self->longest, seconds) : self->longest;
}
