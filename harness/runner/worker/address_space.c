#include "runner/worker/address_space.h"

#include "base/files.h"
#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

/* Libraries map up to this much at once, as OpenBLAS does for each thread that calls it. */
static const double LARGEST_MAPPING = 256 * MIB, STACK_BYTES = 8 * MIB;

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

void address_space_explain(reply *answer, double left, int threads)
{
    violation_kind kind = answer->violation.kind;
    bool crashed = answer->status == REPLY_CRASHED,
         ended = crashed || answer->status == REPLY_TIMED_OUT;
    /* A null pointer may be what malloc returned. An overrun is the kernel's own in any case. */
    if ((!ended && answer->status != REPLY_ERROR) || (kind && kind != VIOLATION_WILD_ADDRESS))
        return;
    short_text room = text_short("%s of memory left under ulimit -v or -d", text_bytes(left).text);
    /* After a crash `left` is from before the call, which may have started threads. */
    if (left < LARGEST_MAPPING + (crashed ? threads * STACK_BYTES : 0)) {
        reply before = *answer;
        *answer = (reply){0};
        reply_fail(answer, REPLY_NO_MEMORY, "only %s: %s%s", room.text, ended ? "the worker " : "",
                   before.note);
    } else if (crashed && left < LARGEST_MAPPING * (threads + 1)) {
        text_append(answer->note, sizeof answer->note, ", with %s", room.text);
    }
}
