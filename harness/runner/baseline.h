/* From --baseline and --baseline-env to an earlier build beside each backend that runs. */
#ifndef RUNNER_BASELINE_H
#define RUNNER_BASELINE_H

#include "runner/find.h"

bool baseline_wanted(const backend_choice *choice);

/* Sets `baseline` in the chosen backends, by name. Where no --backend narrows the run, one that
 * only the baseline has joins them as unavailable, so that its cases count as lost. */
bool baseline_attach(const backend_choice *choice, const machine *host, const backend_list *found,
                     backend_list *chosen, error *err);

/* Whether timing the two against each other could show nothing but noise: by now both have loaded
 * files with the same contents, and no --baseline-env sets them apart. They always have the same
 * options. Files that a shared library reads for itself are not seen. */
bool baseline_is_identical(const backend_choice *choice, const backend *self);

/* Adds sentences on what a backend and its baseline have loaded, where that bears on the verdict.
 */
void baseline_explain_libraries(const backend_choice *choice, const backend *self,
                                string_list *notes);

#endif
