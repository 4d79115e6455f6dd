/* Times a launch between device events, replaying it from a graph where it can be captured.
 *
 * The harness's samples and the backends' tuning both use it, so a backend picks the kernel that
 * is fastest as the harness will measure it. */
#ifndef CUDA_COMMON_STOPWATCH_H
#define CUDA_COMMON_STOPWATCH_H

#include <convrig/device.h>

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The gap between graph launches is longer than that between one graph's nodes, so calls are
 * replayed in batches. */
enum { STOPWATCH_BATCH = 16 };

typedef struct {
    cudaStream_t stream;
    cudaEvent_t start, stop;
    cudaGraphExec_t single, batch; /* NULL until a launch is captured */
} stopwatch;

typedef struct {
    convrig_device_launch *launch;
    void *context;
} stopwatch_work;

/* Close the watch whether or not this fails. */
const char *stopwatch_open(stopwatch *watch, cudaStream_t stream);

/* Returns `earlier` if that is a failure. */
const char *stopwatch_close(stopwatch *watch, const char *earlier);

/* The work must have run once, since modules load lazily. Work that cannot be captured is no
 * failure, and leaves the graphs NULL. Work that escapes the stream is a failure. */
const char *stopwatch_capture(stopwatch *watch, stopwatch_work work);

/* Drops the graphs. Returns `earlier` if that is a failure. */
const char *stopwatch_forget(stopwatch *watch, const char *earlier);

/* The total time of `calls` launches. Waits for the stream, and not for the whole device. */
const char *stopwatch_time(stopwatch *watch, stopwatch_work work, int64_t calls, double *seconds);

/* stopwatch_time in two steps. Between them, the caller can ask whether the device has started. */
const char *stopwatch_queue(stopwatch *watch, stopwatch_work work, int64_t calls);
const char *stopwatch_has_started(const stopwatch *watch, bool *started);
const char *stopwatch_read(stopwatch *watch, double *seconds);

#ifdef __cplusplus
}
#endif

#endif
