/* Warm and cold samples, and the check that a kernel's work lies between their events. */
#include "common/failure.h"
#include "common/stopwatch.h"
#include "device/module.h"

#include <time.h>

enum { STRAY_TRIALS = 5 };

/* A wait this much longer than that for an idle device means that work was still running. */
static const double stray_seconds = 50e-6;
/* Shorter calls are launched several times in a row, so that stray work piles up. */
static const double long_call_seconds = 1e-3;

/* The delay before a cold call, which the host needs to queue it. */
static const double shortest_delay = 100e-6, longest_delay = 0.1;

static stopwatch watch;
/* These two time the checked call and the calls before it. They borrow the graphs of `watch`. */
static stopwatch checked_watch, earlier_watch;
static convrig_element *swapped_on_device;
static bool launch_is_known;
static double delay; /* 0 once even the longest has proved too short */
static void *flush_buffer;
static size_t flush_bytes;

const char *timing_open(size_t l2_bytes)
{
    flush_bytes = l2_bytes;
    TRY(stopwatch_open(&checked_watch, device_stream()));
    TRY(stopwatch_open(&earlier_watch, device_stream()));
    return stopwatch_open(&watch, device_stream());
}

void timing_forget_launch(void)
{
    launch_is_known = false;
}

static double host_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static const char *time_device_wait(double *seconds)
{
    double start = host_seconds();
    TRY(cuda_failure(cudaDeviceSynchronize(), "on the GPU"));
    *seconds = host_seconds() - start;
    return NULL;
}

/* Graph capture notices a stream that forks from the call's stream, but not an unrelated one. Work
 * on an unrelated stream keeps the device busy after the stop event. A preempted host thread looks
 * the same, so the check fails only if every trial sees it. */
static const char *check_for_stray_work(stopwatch_work work)
{
    int64_t calls = 1;
    for (int trial = 0; trial <= STRAY_TRIALS; trial++) {
        double seconds, busy_wait, idle_wait;
        TRY(stopwatch_time(&watch, work, calls, &seconds));
        TRY(time_device_wait(&busy_wait));
        TRY(time_device_wait(&idle_wait));
        if (trial == 0)
            calls = seconds + busy_wait < long_call_seconds ? STOPWATCH_BATCH : 1;
        else if (busy_wait < idle_wait + stray_seconds)
            return NULL;
    }
    return "the kernel left work running on another stream";
}

static const char *prepare_launch(stopwatch_work work, bool plain, bool *capture_failed)
{
    if (launch_is_known)
        return NULL;
    TRY(stopwatch_forget(&watch, NULL));
    TRY(check_for_stray_work(work));
    if (!plain)
        TRY(stopwatch_capture(&watch, work));
    *capture_failed = !plain && !watch.single;
    launch_is_known = !*capture_failed;
    delay = shortest_delay;
    return NULL;
}

/* A lone call takes about as long to launch as to run. So the stream is kept busy while the host
 * queues the call and its events. If the start event has passed by then, the device may have stood
 * waiting, and the call is made again behind a longer delay. No delay helps a kernel that itself
 * waits for the device. */
static const char *time_cold_call(stopwatch_work work, double *seconds)
{
    for (;;) {
        bool started;
        TRY_CUDA(cudaMemsetAsync(flush_buffer, 0x5a, flush_bytes, watch.stream));
        TRY(device_delay(delay));
        TRY(stopwatch_queue(&watch, work, 1));
        TRY(stopwatch_has_started(&watch, &started));
        TRY(stopwatch_read(&watch, seconds));
        if (!started || delay == 0)
            return NULL;
        delay = delay < longest_delay ? 4 * delay : 0;
    }
}

static const char *time_cold_calls(stopwatch_work work, int64_t calls, convrig_sample *sample)
{
    if (!flush_buffer)
        TRY(cuda_failure(cudaMalloc(&flush_buffer, flush_bytes),
                         "allocating a buffer to flush L2"));
    for (int64_t call = 0; call < calls; call++) {
        double seconds;
        TRY(time_cold_call(work, &seconds));
        sample->seconds += seconds;
    }
    sample->includes_launch = delay == 0;
    return NULL;
}

static const char *queue_on(stopwatch *borrower, stopwatch_work work, int64_t calls)
{
    borrower->single = watch.single;
    borrower->batch = watch.batch;
    return stopwatch_queue(borrower, work, calls);
}

static const char *queue_checked_call(stopwatch_work work, convrig_sampling how)
{
    const convrig_checked_call *checked = how.checked;
    TRY(device_negate(checked));
    TRY(device_swap(swapped_on_device));
    TRY(queue_on(&checked_watch, work, 1));
    if (how.fetch && !how.fetch(work.context))
        return "the kernel's output could not be fetched";
    TRY(device_swap(swapped_on_device));
    return device_negate(checked);
}

static const char *time_stretch(stopwatch_work work, int64_t calls, bool cold,
                                convrig_sample *sample)
{
    return cold ? time_cold_calls(work, calls, sample)
                : stopwatch_time(&watch, work, calls, &sample->seconds);
}

/* All is queued before anything is waited for, so the checked call follows the timed ones closely.
 * Those before it are whole batches, which leaves the sample as many single launches as it had. */
static const char *time_around_checked_call(stopwatch_work work, convrig_sampling how,
                                            convrig_sample *sample)
{
    convrig_checked_call *checked = how.checked;
    int64_t before = how.cold ? 0 : checked->calls_before;
    before -= how.calls > STOPWATCH_BATCH ? before % STOPWATCH_BATCH : 0;
    double seconds_before = 0;
    if (!swapped_on_device)
        TRY_CUDA(cudaMalloc((void **)&swapped_on_device, sizeof checked->swapped));
    TRY(device_upload(swapped_on_device, checked->swapped, sizeof checked->swapped));
    if (before)
        TRY(queue_on(&earlier_watch, work, before));
    TRY(queue_checked_call(work, how));
    TRY(time_stretch(work, how.calls - before, how.cold, sample));

    checked->seconds_a_timed = sample->seconds / (double)(how.calls - before);
    if (before) {
        TRY(stopwatch_read(&earlier_watch, &seconds_before));
        if (seconds_before / (double)before < checked->seconds_a_timed)
            checked->seconds_a_timed = seconds_before / (double)before;
    }
    sample->seconds += seconds_before;
    TRY(stopwatch_read(&checked_watch, &checked->seconds));
    return device_download(checked->swapped, swapped_on_device, sizeof checked->swapped);
}

const char *timing_sample(convrig_device_launch *launch, void *context, convrig_sampling how,
                          convrig_sample *sample)
{
    stopwatch_work work = {launch, context};
    *sample = (convrig_sample){0};
    TRY(prepare_launch(work, how.plain, &sample->capture_failed));
    if (sample->capture_failed)
        return NULL;
    TRY(how.checked ? time_around_checked_call(work, how, sample)
                    : time_stretch(work, how.calls, how.cold, sample));
    return cuda_failure(cudaDeviceSynchronize(), "on the GPU");
}
