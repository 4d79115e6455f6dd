/* One case through every stage: verify, time, diagnose, and report. */
#ifndef SESSION_PIPELINE_H
#define SESSION_PIPELINE_H

#include "session/session.h"

/* It times only if the command is `run`. False if the run must stop. */
bool pipeline_run_case(session *self, const conv_case *item);

/* Reports a case from the rows, one for each backend, that an earlier attempt stored. */
void pipeline_resume_case(session *self, const conv_case *item, const result_row *stored);

#endif
