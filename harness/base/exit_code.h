/* The program's exit codes. */
#ifndef BASE_EXIT_CODE_H
#define BASE_EXIT_CODE_H

typedef enum {
    EXIT_PASSED = 0,
    EXIT_KERNEL_FAILED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_SLOWER = 3,
    EXIT_NOT_DONE = 4,
} exit_code;

/* Where several apply, the lowest above 0. */
static inline exit_code exit_code_join(exit_code a, exit_code b)
{
    return a == EXIT_PASSED || (b != EXIT_PASSED && b < a) ? b : a;
}

#endif
