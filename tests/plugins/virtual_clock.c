/* Preloaded, it lets a plug-in say how long its calls take, so that tests of the gate time nothing.
 * The monotonic clock is real until a process first advances it. */
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(default)

static int64_t nanoseconds;

void virtual_clock_advance(int64_t microseconds)
{
    nanoseconds += 1000 * microseconds;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (clock != CLOCK_MONOTONIC || !nanoseconds)
        return (int)syscall(SYS_clock_gettime, clock, now);
    *now = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}
