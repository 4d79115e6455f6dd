#include "backends/budget.h"

#include <inttypes.h>
#include <stdlib.h>

static bool read_limit(const char *variable, int64_t *limit, error *err)
{
    const char *text = getenv(variable);
    *limit = 0;
    return !text || !*text || (text_to_integer(text, limit) && *limit > 0) ||
           error_fail(err, "%s: '%s' is not a whole number above 0", variable, text);
}

bool budget_read(budget *self, error *err)
{
    return read_limit("CONVRIG_MAX_FAILURES", &self->failures, err) &&
           read_limit("CONVRIG_MAX_SECONDS", &self->seconds, err);
}

short_text budget_refusal(const budget *self, const spending *spent)
{
    /* One hang takes as long as many other failures. */
    if (self->failures && spent->hung)
        return text_short("given up after a timeout (CONVRIG_MAX_FAILURES)");
    if (self->failures && spent->failures >= self->failures)
        return text_short("given up after %" PRId64 " failure%s (CONVRIG_MAX_FAILURES)",
                          spent->failures, text_plural(spent->failures));
    if (self->seconds && spent->seconds >= (double)self->seconds)
        return text_short("given up after %" PRId64 " s (CONVRIG_MAX_SECONDS)", self->seconds);
    return (short_text){0};
}
