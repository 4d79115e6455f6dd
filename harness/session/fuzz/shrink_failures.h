/* Shrinks the case that stands for each group of failures, before the summary shows it. */
#ifndef SESSION_FUZZ_SHRINK_FAILURES_H
#define SESSION_FUZZ_SHRINK_FAILURES_H

#include "session/session.h"

void session_shrink_failures(session *self);

#endif
