#include "common/stopwatch.h"

#include "common/failure.h"

const char *stopwatch_open(stopwatch *watch, cudaStream_t stream)
{
    *watch = (stopwatch){.stream = stream};
    TRY_CUDA(cudaEventCreate(&watch->start));
    return CUDA_FAILURE(cudaEventCreate(&watch->stop));
}

const char *stopwatch_forget(stopwatch *watch, const char *earlier)
{
    if (watch->single)
        earlier = CUDA_FAILURE_AFTER(earlier, cudaGraphExecDestroy(watch->single));
    if (watch->batch)
        earlier = CUDA_FAILURE_AFTER(earlier, cudaGraphExecDestroy(watch->batch));
    watch->single = watch->batch = NULL;
    return earlier;
}

const char *stopwatch_close(stopwatch *watch, const char *earlier)
{
    earlier = stopwatch_forget(watch, earlier);
    if (watch->start)
        earlier = CUDA_FAILURE_AFTER(earlier, cudaEventDestroy(watch->start));
    if (watch->stop)
        earlier = CUDA_FAILURE_AFTER(earlier, cudaEventDestroy(watch->stop));
    watch->start = watch->stop = NULL;
    return earlier;
}

static bool launch_plainly(stopwatch_work work, int64_t calls)
{
    for (int64_t call = 0; call < calls; call++)
        if (!work.launch(work.context))
            return false;
    return true;
}

static const char *instantiate(cudaGraph_t graph, int calls, cudaGraphExec_t *replay)
{
    size_t nodes = 0;
    TRY_CUDA(cudaGraphGetNodes(graph, NULL, &nodes));
    if (nodes == 0)
        return "the kernel queued no work on the call's stream";
    if (nodes < (size_t)calls)
        return "the kernel queued no work on some of the calls that came in quick succession";
    return CUDA_FAILURE(cudaGraphInstantiate(replay, graph, 0));
}

static const char *capture(cudaStream_t stream, stopwatch_work work, int calls,
                           cudaGraphExec_t *replay)
{
    /* In the global mode, a call that a graph cannot replay, such as cudaMalloc, fails the capture.
     * It must not be silently left out of the graph. */
    TRY_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    bool launched = launch_plainly(work, calls);
    cudaGraph_t graph = NULL;
    cudaError_t error = cudaStreamEndCapture(stream, &graph);
    if (error != cudaSuccess) {
        /* Clearing the error is safe: one that outlasts the capture shows again in the next
         * launch. */
        cudaGetLastError();
        if (launched && error == cudaErrorStreamCaptureUnjoined)
            return "the kernel left work on another stream, which the call's stream never waits "
                   "for";
        return NULL;
    }
    const char *failure = launched ? instantiate(graph, calls, replay) : NULL;
    return CUDA_FAILURE_AFTER(failure, cudaGraphDestroy(graph));
}

const char *stopwatch_capture(stopwatch *watch, stopwatch_work work)
{
    const char *failure = capture(watch->stream, work, 1, &watch->single);
    if (!failure && watch->single)
        failure = capture(watch->stream, work, STOPWATCH_BATCH, &watch->batch);
    if (failure || !watch->batch)
        return stopwatch_forget(watch, failure);
    /* Otherwise the first replay of each graph pays for its upload. */
    TRY_CUDA(cudaGraphUpload(watch->single, watch->stream));
    TRY_CUDA(cudaGraphUpload(watch->batch, watch->stream));
    return CUDA_FAILURE(cudaStreamSynchronize(watch->stream));
}

static const char *queue_calls(stopwatch *watch, stopwatch_work work, int64_t calls)
{
    if (!watch->single)
        return launch_plainly(work, calls) ? NULL : "the kernel reported an error";
    for (; calls >= STOPWATCH_BATCH; calls -= STOPWATCH_BATCH)
        TRY_CUDA(cudaGraphLaunch(watch->batch, watch->stream));
    for (; calls > 0; calls--)
        TRY_CUDA(cudaGraphLaunch(watch->single, watch->stream));
    return NULL;
}

const char *stopwatch_queue(stopwatch *watch, stopwatch_work work, int64_t calls)
{
    TRY_CUDA(cudaEventRecord(watch->start, watch->stream));
    TRY(queue_calls(watch, work, calls));
    return CUDA_FAILURE(cudaEventRecord(watch->stop, watch->stream));
}

const char *stopwatch_has_started(const stopwatch *watch, bool *started)
{
    cudaError_t state = cudaEventQuery(watch->start);
    const char *failure = cuda_failure(state, "cudaEventQuery");
    *started = state != cudaErrorNotReady;
    return *started ? failure : NULL;
}

const char *stopwatch_read(stopwatch *watch, double *seconds)
{
    TRY_CUDA(cudaEventSynchronize(watch->stop));
    float milliseconds = 0;
    TRY_CUDA(cudaEventElapsedTime(&milliseconds, watch->start, watch->stop));
    *seconds = milliseconds * 1e-3;
    return NULL;
}

const char *stopwatch_time(stopwatch *watch, stopwatch_work work, int64_t calls, double *seconds)
{
    TRY(stopwatch_queue(watch, work, calls));
    return stopwatch_read(watch, seconds);
}
