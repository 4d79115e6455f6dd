/* --set for shapes that come from no config. */
#ifndef SESSION_FUZZ_SETTINGS_H
#define SESSION_FUZZ_SETTINGS_H

#include "base/error.h"
#include "model/problem.h"

/* Gives the shape the keys of `settings`, which may be NULL. False if they do not fit it. */
bool settings_apply(const char *settings, conv_problem *shape, error *err);

/* Whether the shape has them already. */
bool settings_hold(const char *settings, const conv_problem *shape);

#endif
