/* An emulated backend under its real name, which is this module's file name, with the faults that
 * the environment plants. EMULATED_BACKENDS names the folder of the emu-NAME.so.
 *
 *   WRONG=NAME        its output starts with garbage
 *   HANGS=NAME        it never returns from `prepare`, given the option plans=1
 *   SLOW=NAME         it takes two seconds more to prepare
 *   BAD_KERNEL=KERNEL cuda-wgmma dies unless its options keep that kernel from running
 *   TUNER_FAULTS=NAME its tuner blames the kernel 128x32, on cases with 17 filters
 *   THROWS_OUT=NAME   its tuner says that it threw a kernel out */
#include <convrig/backend.h>

#include <cuda_runtime_api.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const convrig_backend *emulated;
static char name[64];

static bool planted(const char *fault)
{
    const char *victim = getenv(fault);
    return victim && strcmp(victim, name) == 0;
}

static bool runs_bad_kernel(const char *options)
{
    const char *bad = getenv("BAD_KERNEL");
    if (!bad || strcmp(name, "cuda-wgmma") != 0)
        return false;
    if (strncmp(options, "kernel=", strlen("kernel=")) == 0)
        return strcmp(options + strlen("kernel="), bad) == 0;
    return !strstr(options, "without=") || !strstr(options, bad);
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    while (planted("HANGS") && strcmp(call->options, "plans=1") == 0)
        pause();
    if (planted("SLOW"))
        sleep(2);
    if (runs_bad_kernel(call->options))
        _exit(9);
    if (planted("TUNER_FAULTS") && !*call->options && call->problem->k == 17) {
        snprintf(plan->note, sizeof plan->note, "trying 128x32: an illegal memory access");
        return CONVRIG_ERROR;
    }
    convrig_status status = emulated->prepare(call, plan);
    if (status == CONVRIG_OK && planted("THROWS_OUT") && !*call->options)
        snprintf(plan->note, sizeof plan->note, "128x64; threw out 64x64 as wrong");
    return status;
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    convrig_status status = emulated->run(call, plan);
    uint64_t needs = call->problem->needs;
    void *output = needs & CONVRIG_FORWARD         ? call->y
                   : needs & CONVRIG_BACKWARD_DATA ? call->x
                                                   : call->w;
    if (planted("WRONG") && cudaMemsetAsync(output, 0x55, 4, call->stream) != cudaSuccess)
        return CONVRIG_ERROR;
    return status;
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static convrig_backend backend;
    Dl_info self;
    if (index > 0 || !dladdr(&backend, &self))
        return NULL;
    const char *file = strrchr(self.dli_fname, '/') + 1;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(file, "."), file);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/emu-%s", getenv("EMULATED_BACKENDS"), file);
    void *module = dlopen(path, RTLD_NOW);
    if (!module)
        return NULL;
    const convrig_backend *(*backend_at)(size_t) = dlsym(module, "convrig_backend_at");
    emulated = backend_at(0);
    backend = *emulated;
    backend.name = name;
    backend.prepare = prepare;
    backend.run = run;
    return &backend;
}
