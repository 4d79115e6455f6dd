/* Lists in a backend's options: `mine:kt={4,8},qt={1..3}` stands for its six combinations.
 *
 * Braces that hold a quote, a colon or more braces are text, such as JSON, and so is a list with a
 * backslash before it. One value in braces is a list only beside another list. */
#ifndef RUNNER_SWEEP_H
#define RUNNER_SWEEP_H

#include "base/alloc.h"
#include "base/error.h"

/* Each has a worker of its own throughout a run. */
enum { MOST_COMBINATIONS = 256 };

bool sweep_has_lists(const char *spec);

/* Adds each combination's label, with the last list changing fastest. */
bool sweep_expand(const char *spec, string_list *labels, error *err);

/* The spec that expands to this label alone. The caller's to free. */
char *sweep_escape(const char *label);

/* Whether it has braces that are text, but were more likely meant as a list than as JSON. */
bool sweep_looks_mistyped(const char *spec);

#endif
