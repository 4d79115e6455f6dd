/* Where a Python kernel was when it crashed. */
#ifndef RUNNER_WORKER_TRACEBACK_H
#define RUNNER_WORKER_TRACEBACK_H

#include "base/text.h"

/* "kernels.py:12", the user's innermost line in what Python's faulthandler wrote to `fd`, or "". */
short_text traceback_find_line(int fd);

#endif
