/* A Python kernel may compile in its first call on a case, which must not pass for a hang. */
#ifndef RUNNER_COMPILE_TIME_H
#define RUNNER_COMPILE_TIME_H

#include <stdbool.h>

/* Start from {0}. */
typedef struct {
    bool has_tried; /* a first call, whatever came of it */
    double longest; /* of those that returned */
} compile_time;

/* What such a call may take besides its timeout. */
double compile_time_allowed(const compile_time *self, bool timeout_given, bool on_device);
void compile_time_note(compile_time *self, bool returned, double seconds);

#endif
