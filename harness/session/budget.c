#include "session/budget.h"

#include <inttypes.h>

short_text budget_refusal(const budget *self, const spending *spent, double seconds)
{
    /* One hang takes as long as many other failures. */
    if (self->failures && spent->hung)
        return text_short("given up after a timeout (--max-failures)");
    if (self->failures && spent->failures >= self->failures)
        return text_short("given up after %" PRId64 " failure%s (--max-failures)", spent->failures,
                          text_plural(spent->failures));
    if (self->seconds && seconds >= self->seconds)
        return text_short("given up after %g s (--max-seconds)", self->seconds);
    return (short_text){0};
}
