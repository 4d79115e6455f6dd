#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>

void error_set(error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vset(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    err->located = err->not_done = false;
}

void error_prefix(error *err, const char *format, ...)
{
    error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    text_vset(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    text_append(err->message, sizeof err->message, "%s", cause.message);
}

exit_code error_print(const error *err, exit_code code)
{
    fputs(err->located ? "" : "convrig: ", stderr);
    text_print(stderr, err->message);
    fputc('\n', stderr);
    return err->not_done ? EXIT_NOT_DONE : code;
}

void error_locate(error *err, const char *file, size_t line, size_t column)
{
    error_prefix(err, "%s:%zu:%zu: ", file, line, column);
    err->located = true;
}

exit_code exit_code_join(exit_code a, exit_code b)
{
    return a == EXIT_PASSED || (b != EXIT_PASSED && b < a) ? b : a;
}
