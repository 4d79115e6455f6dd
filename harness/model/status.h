/* The words for what became of a backend on a case, and against its baseline. */
#ifndef MODEL_STATUS_H
#define MODEL_STATUS_H

#include <stdbool.h>

typedef enum {
    STATUS_PASS,
    STATUS_FAIL,
    STATUS_CRASH,
    STATUS_TIMEOUT,
    STATUS_ERROR,
    STATUS_UNSUPPORTED,
    STATUS_UNAVAILABLE,
    STATUS_SKIPPED,
    STATUS_COUNT
} row_status;

typedef enum {
    FAULT_NONE,
    FAULT_LOGIC,
    FAULT_PRECISION,
    FAULT_MEMORY,
    FAULT_REPEATABILITY,
} fault_kind;

typedef enum {
    VERDICT_NONE,
    VERDICT_SAME,
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_UNSURE,
    VERDICT_NEW,
    VERDICT_LOST,
    VERDICT_COUNT
} verdict_kind;

extern const char *const status_names[], *const fault_names[], *const verdict_names[];

/* Wrong, crashed, hung or returned an error. */
bool status_is_failure(row_status status);
/* Passed or failed: the kernel was called and judged. */
bool status_has_run(row_status status);
/* Unsupported or unavailable. */
bool status_is_refusal(row_status status);

#endif
