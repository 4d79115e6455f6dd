/* One case through every stage: verify, time, diagnose, and report. */
#ifndef SESSION_PIPELINE_H
#define SESSION_PIPELINE_H

#include "session/session.h"

/* It times only if the command is `run`. False if the run must stop. */
bool pipeline_run_case(session *self, const conv_case *item);

/* Is shown each backend's candidate once it is verified. If it returns false, the case is left out,
 * and has no rows. */
typedef bool case_watcher(void *context, candidate *candidates);
bool pipeline_run_watched_case(session *self, const conv_case *item, case_watcher *watch,
                               void *context);

/* Reports a case from the rows, one for each backend, that an earlier attempt stored. */
void pipeline_resume_case(session *self, const conv_case *item, const result_row *stored);

#endif
