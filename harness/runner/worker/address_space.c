#include "runner/worker/address_space.h"

#include "base/files.h"
#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

/* A thread's stack, its malloc arena and an OpenBLAS buffer take this much together. */
static const double BYTES_A_THREAD = 256 * MIB;

static double left_under(int resource, pid_t pid, const char *usage)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    char *kibibytes = file_line_after(text_short("/proc/%d/status", (int)pid).text, usage);
    double left =
        kibibytes ? fmax((double)limit.rlim_cur - 1024 * strtod(kibibytes, NULL), 0) : INFINITY;
    free(kibibytes);
    return left;
}

double address_space_left(pid_t pid)
{
    return fmin(left_under(RLIMIT_AS, pid, "VmPeak:"), left_under(RLIMIT_DATA, pid, "VmData:"));
}

void address_space_excuse(reply *answer, double left, int threads)
{
    violation_kind kind = answer->violation.kind;
    bool ended = answer->status == REPLY_CRASHED || answer->status == REPLY_TIMED_OUT;
    /* A null pointer may be what malloc returned. An overrun is the kernel's own in any case. */
    if ((!ended && answer->status != REPLY_ERROR) || (kind && kind != VIOLATION_WILD_ADDRESS) ||
        left >= BYTES_A_THREAD * (threads + 1))
        return;
    reply before = *answer;
    *answer = (reply){0};
    reply_fail(answer, REPLY_NO_MEMORY,
               "too little memory, with %s left under ulimit -v or -d: %s%s", text_bytes(left).text,
               ended ? "the worker " : "", before.note);
}
