/* Clocks and throttling, read through NVML. The library comes with the driver and its header does
 * not come with every toolkit, so the little that is used is declared here. */
#include "common/failure.h"
#include "device/module.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { NVML_SUCCESS = 0, NVML_CLOCK_SM = 1, NVML_CLOCK_MEM = 2 };

static struct {
    int (*clock)(void *card, int kind, unsigned *megahertz);
    int (*reasons)(void *card, unsigned long long *bits);
    void *card;
} nvml;

/* NVML's reasons for lowered clocks, by bit. Bit 0 only says that the GPU is idle, as it is between
 * samples. A setting is not throttling, because it holds the clocks steady. */
static const struct {
    const char *name;
    bool is_throttling;
} reasons[] = {
    {NULL, false},
    {"application clocks", false},
    {"power cap", true},
    {"hardware slowdown", true},
    {"sync boost", false},
    {"software thermal", true},
    {"hardware thermal", true},
    {"power brake", true},
    {"display clock", false},
};

static bool find_card(void *library)
{
    int (*init)(void) = dlsym(library, "nvmlInit_v2");
    int (*by_bus_id)(const char *, void **) = dlsym(library, "nvmlDeviceGetHandleByPciBusId_v2");
    nvml.clock = dlsym(library, "nvmlDeviceGetClockInfo");
    nvml.reasons = dlsym(library, "nvmlDeviceGetCurrentClocksEventReasons");
    if (!nvml.reasons)
        nvml.reasons = dlsym(library, "nvmlDeviceGetCurrentClocksThrottleReasons");
    if (!init || !by_bus_id || !nvml.clock || !nvml.reasons || init() != NVML_SUCCESS)
        return false;
    /* NVML numbers the cards differently from CUDA. */
    int device;
    char bus_id[32];
    return !CUDA_FAILURE(cudaGetDevice(&device)) &&
           !CUDA_FAILURE(cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, device)) &&
           by_bus_id(bus_id, &nvml.card) == NVML_SUCCESS;
}

static bool nvml_is_ready(void)
{
    static bool tried, ready;
    if (!tried) {
        void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
        ready = library && find_card(library);
        tried = true;
    }
    return ready;
}

bool device_clocks(char *text, size_t size)
{
    text[0] = '\0';
    unsigned sm, memory;
    if (!nvml_is_ready() || nvml.clock(nvml.card, NVML_CLOCK_SM, &sm) != NVML_SUCCESS ||
        nvml.clock(nvml.card, NVML_CLOCK_MEM, &memory) != NVML_SUCCESS)
        return false;
    snprintf(text, size, "SM %u MHz, memory %u MHz", sm, memory);

    unsigned long long bits;
    if (nvml.reasons(nvml.card, &bits) != NVML_SUCCESS)
        return false;
    bool throttled = false;
    const char *separator = ", held down by ";
    for (size_t bit = 1; bit < sizeof reasons / sizeof *reasons; bit++) {
        if (bits >> bit & 1) {
            size_t used = strlen(text);
            snprintf(text + used, size - used, "%s%s", separator, reasons[bit].name);
            separator = " and ";
            throttled |= reasons[bit].is_throttling;
        }
    }
    return throttled;
}
