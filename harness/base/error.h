/* A function that can fail returns false and fills one of these. The command line prints it. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    EXIT_PASSED = 0,
    EXIT_KERNEL_FAILED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_SLOWER = 3,
    EXIT_NOT_DONE = 4,
} exit_code;

typedef struct {
    char message[2048];
    bool located;  /* it starts with file:line:column, which editors look for first on a line */
    bool not_done; /* the machine is at fault, so the exit code is 4 whatever the caller expects */
} error;

__attribute__((format(printf, 2, 3))) void error_set(error *err, const char *format, ...);

/* Puts context, such as a position, before the message that is there. */
__attribute__((format(printf, 2, 3))) void error_prefix(error *err, const char *format, ...);

/* Both count from 1. */
void error_locate(error *err, const char *file, size_t line, size_t column);

/* For `return error_fail(err, ...)`. A macro, so that static analysis sees the false. */
#define error_fail(err, ...) (error_set(err, __VA_ARGS__), false)

/* Prints it on standard error, and returns `code` unless it is `not_done`. */
exit_code error_print(const error *err, exit_code code);

/* Where several apply, the lowest above 0. */
exit_code exit_code_join(exit_code a, exit_code b);

#endif
