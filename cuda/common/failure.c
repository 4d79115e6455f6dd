#include "common/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *fail(const char *format, ...)
{
    static char text[512];
    char formatted[sizeof text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    return memcpy(text, formatted, strlen(formatted) + 1);
}

const char *cuda_failure(cudaError_t error, const char *what)
{
    return cuda_failure_after(NULL, error, what);
}

const char *cuda_failure_after(const char *earlier, cudaError_t error, const char *what)
{
    if (error == cudaSuccess)
        return earlier;
    /* Clear the runtime's last error, or it would be blamed on a later call. */
    cudaGetLastError();
    if (earlier)
        return earlier;
    return fail("%.*s: %s (%s)", (int)strcspn(what, "("), what, cudaGetErrorString(error),
                cudaGetErrorName(error));
}

void warn_of(const char *failure)
{
    if (failure)
        fprintf(stderr, "convrig: while releasing a plan: %s\n", failure);
}

convrig_status failure_status(convrig_plan *plan, convrig_status status, const char *failure)
{
    if (!failure)
        return CONVRIG_OK;
    snprintf(plan->note, sizeof plan->note, "%s", failure);
    return status;
}
