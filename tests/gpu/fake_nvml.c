/* Stands in for libnvidia-ml.so.1, as a card that is throttled, unless FAKE_NVML_REASONS gives
 * other bits. */
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)

static int card;

int nvmlInit_v2(void)
{
    return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, void **handle)
{
    *handle = &card;
    return strcmp(bus_id, "emulated") != 0;
}

int nvmlDeviceGetClockInfo(void *handle, int kind, unsigned *megahertz)
{
    static const unsigned graphics_sm_memory[] = {1, 1755, 2619};
    *megahertz = graphics_sm_memory[kind];
    return handle != &card;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *handle, unsigned long long *bits)
{
    enum { IDLE = 0x1, POWER_CAP = 0x4, HARDWARE_THERMAL = 0x40 };
    const char *given = getenv("FAKE_NVML_REASONS");
    *bits = given ? strtoull(given, NULL, 0) : IDLE | POWER_CAP | HARDWARE_THERMAL;
    return handle != &card;
}

#pragma GCC visibility pop
