#include "check/outcome.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

outcome outcome_start(void)
{
    return (outcome){.error_ratio = NAN, .max_abs_error = NAN, .reference_seconds = NAN};
}

void outcome_free(outcome *self)
{
    free(self->evidence);
    free(self->earlier);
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
}

char *outcome_detail(const outcome *self)
{
    if (!*self->cause)
        return alloc_string(self->context);
    bool context = *self->context;
    return alloc_format("%s%s%s%s%s%s", fault_names[self->fault], self->fault ? ": " : "",
                        self->cause, context ? " (" : "", self->context, context ? ")" : "");
}
