/* What the processor's state says of a segmentation fault. Each architecture keeps it elsewhere. */
#ifndef RUNNER_WORKER_FAULT_CONTEXT_H
#define RUNNER_WORKER_FAULT_CONTEXT_H

#include "runner/worker/protocol.h"

#include <ucontext.h>

access_kind fault_access(const ucontext_t *context);
/* 0 where it is not known. */
uintptr_t fault_stack_pointer(const ucontext_t *context);

#endif
