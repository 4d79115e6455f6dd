/* A backend's options, as in --backend NAME:KEY=VALUE,KEY=VALUE, and its notes. */
#ifndef CPU_COMMON_OPTIONS_H
#define CPU_COMMON_OPTIONS_H

#include <convrig/backend.h>

#include <stdbool.h>

/* Whether `options` holds this whole "key=value". */
bool option_is_set(const char *options, const char *setting);

/* `known` lists the valid settings, separated by commas. Fails if `options` holds any other, or
 * gives a key twice. The plan's note then says why. */
bool options_check(const char *options, const char *known, convrig_plan *plan);

/* The N of "candidate=N", up to `most`. It is 1 under "tune=off", and else 0. */
int candidate_asked_for(const char *options, int most);

/* Writes the plan's note, and returns `status`. */
__attribute__((format(printf, 3, 4))) convrig_status
plan_note(convrig_plan *plan, convrig_status status, const char *format, ...);

#endif
