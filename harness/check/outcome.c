#include "check/outcome.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

const char *const status_names[] = {"pass",  "fail",        "crash",       "timeout",
                                    "error", "unsupported", "unavailable", "skipped"};
const char *const fault_names[] = {"", "logic", "precision", "memory", "repeatability"};

const char *const verdict_names[] = {"", "same", "slower", "faster", "unsure", "new", "lost"};

outcome outcome_start(void)
{
    return (outcome){.error_ratio = NAN, .max_abs_error = NAN, .reference_seconds = NAN};
}

outcome outcome_copy(const outcome *self)
{
    outcome copy = *self;
    copy.evidence = alloc_string_or_null(self->evidence);
    copy.folder = alloc_string_or_null(self->folder);
    copy.earlier = alloc_copy(self->earlier, self->earlier_count, sizeof *self->earlier);
    if (self->samples)
        copy.samples = alloc_copy(self->samples, (size_t)self->time.samples, sizeof *self->samples);
    return copy;
}

void outcome_free(outcome *self)
{
    free(self->folder);
    free(self->evidence);
    free(self->earlier);
    free(self->samples);
    *self = outcome_start();
}

void outcome_set(outcome *self, row_status status, fault_kind fault, const char *cause, ...)
{
    char text[sizeof self->cause]; /* the arguments may point into the old cause */
    va_list arguments;
    va_start(arguments, cause);
    text_vset(text, sizeof text, cause, arguments);
    va_end(arguments);
    text_set(self->cause, sizeof self->cause, "%s", text);
    self->status = status;
    self->fault = fault;
    self->time = (timing){0};
    self->versus = (baseline_result){0};
}

bool status_is_failure(row_status status)
{
    return status >= STATUS_FAIL && status <= STATUS_ERROR;
}

bool status_is_refusal(row_status status)
{
    return status == STATUS_UNSUPPORTED || status == STATUS_UNAVAILABLE;
}

char *outcome_detail(const outcome *self)
{
    if (!*self->cause)
        return alloc_string(self->context);
    bool context = *self->context;
    return alloc_format("%s%s%s%s%s%s", fault_names[self->fault], self->fault ? ": " : "",
                        self->cause, context ? " (" : "", self->context, context ? ")" : "");
}
