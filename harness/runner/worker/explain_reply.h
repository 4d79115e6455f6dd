/* Turns a worker's failure into a row's status and cause. */
#ifndef RUNNER_WORKER_EXPLAIN_REPLY_H
#define RUNNER_WORKER_EXPLAIN_REPLY_H

#include "runner/worker/protocol.h"

/* For any reply but REPLY_OK. `function` is the backend's that was being called. */
void explain_reply(const runner_task *task, const reply *answer, const char *function);

#endif
