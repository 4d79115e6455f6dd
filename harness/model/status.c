#include "model/status.h"

const char *const status_names[] = {"pass",  "fail",        "crash",       "timeout",
                                    "error", "unsupported", "unavailable", "skipped"};
const char *const fault_names[] = {"", "logic", "precision", "memory", "repeatability"};

const char *const verdict_names[] = {"", "same", "slower", "faster", "unsure", "new", "lost"};

bool status_is_failure(row_status status)
{
    return status >= STATUS_FAIL && status <= STATUS_ERROR;
}

bool status_has_run(row_status status)
{
    return status == STATUS_PASS || status_is_failure(status);
}

bool status_is_refusal(row_status status)
{
    return status == STATUS_UNSUPPORTED || status == STATUS_UNAVAILABLE;
}
