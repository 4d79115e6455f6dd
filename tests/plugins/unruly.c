/* A right kernel that misbehaves as its options say, on cases with three images. The variable
 * UNRULY_LOAD makes the library itself faulty. */
#include <convrig/backend.h>

#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const convrig_backend *example_backend_at(size_t index);

typedef struct {
    int calls;
} counts;

static bool told(const convrig_call *call, const char *option)
{
    return call->problem->n == 3 && strcmp(call->options, option) == 0;
}

static bool loaded_as(const char *fault)
{
    const char *wanted = getenv("UNRULY_LOAD");
    return wanted && strcmp(wanted, fault) == 0;
}

static void log_event(const char *event, long number)
{
    const char *path = getenv("UNRULY_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%s %ld\n", event, number);
        fclose(log);
    }
}

static void hang(void)
{
    log_event("hanging", getpid());
    for (;;)
        pause();
}

/* As a stray write to the worker's socket would, or a reply whose memory was overwritten. */
static void send_forged_reply(void)
{
    enum { WORKER_SOCKET = 3 };
    char bytes[1 << 14];
    FILE *file = fopen("forged", "r");
    if (!file || write(WORKER_SOCKET, bytes, fread(bytes, 1, sizeof bytes, file)) < 0)
        abort();
    fclose(file);
}

__attribute__((constructor)) static void on_load(void)
{
    if (loaded_as("crash"))
        abort();
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    snprintf(plan->note, sizeof plan->note, "%s", call->options);
    if (told(call, "count-cpus"))
        snprintf(plan->note, sizeof plan->note, "%d cpus", CPU_COUNT(&cpus));
    if (told(call, "unterminated-note"))
        memset(plan->note, 0xff, sizeof plan->note);
    if (told(call, "abort-in-prepare"))
        abort();
    if (told(call, "unsupported") || (told(call, "two-threads-only") && call->threads != 2))
        return CONVRIG_UNSUPPORTED;
    if (told(call, "unavailable"))
        return CONVRIG_UNAVAILABLE;
    plan->workspace_bytes = told(call, "greedy") ? (size_t)1 << 50 : 0;
    plan->math = told(call, "unknown-math") ? 1u << 20 : 0;
    plan->state = calloc(1, sizeof(counts));
    log_event("prepare", call->threads);
    return plan->state ? CONVRIG_OK : CONVRIG_ERROR;
}

static convrig_status pack_weights(const convrig_call *call, convrig_plan *plan)
{
    return call->w && !call->x && !call->y && !call->workspace ? CONVRIG_OK : CONVRIG_ERROR;
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    int calls = ++((counts *)plan->state)->calls;
    if (((uintptr_t)call->x | (uintptr_t)call->w | (uintptr_t)call->y) % 64 || told(call, "error"))
        return CONVRIG_ERROR;
    if (told(call, "abort"))
        abort();
    if (told(call, "exit"))
        exit(0);
    if (told(call, "hang"))
        hang();
    if (told(call, "refuse-late"))
        return CONVRIG_UNSUPPORTED;
    if (told(call, "chatter"))
        puts("chatter from the kernel");
    if (told(call, "forge"))
        send_forged_reply();
    if (told(call, "idle-when-timed") && calls > 400)
        return CONVRIG_OK;
    if (told(call, "log-runs") || told(call, "log-runs-too"))
        log_event("run", getpid());
    return example_backend_at(0)->run(call, plan);
}

static void release(convrig_plan *plan)
{
    log_event("release", 0);
    free(plan->state);
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static convrig_backend backend;
    backend = *example_backend_at(0);
    backend.abi_version += loaded_as("newer-abi");
    backend.name = loaded_as("taken-name") ? "cpu-im2col"
                   : loaded_as("bad-name") ? "a b"
                                           : "unruly";
    backend.prepare = prepare;
    backend.pack_weights = pack_weights;
    backend.run = loaded_as("no-run") ? NULL : run;
    backend.release = release;
    return (index == 0 && !loaded_as("empty")) || loaded_as("endless") ? &backend : NULL;
}
