/* Streams, events and graphs. Events read the host's clock.
 *
 * Work takes no time as far as cudaEventQuery can tell, except for what kernels spend in ptx::spin.
 */
#include "runtime.h"

#include <ptx.cuh>

#include <chrono>
#include <deque>
#include <list>
#include <memory>
#include <vector>

using Work = std::function<void()>;
using Clock = std::chrono::steady_clock;

struct CUstream_st {
    bool blocking;
    std::deque<Work> queue;
    Clock::time_point busy_since = {}; /* when work came to its empty queue */
    bool in_capture = false;
    size_t captured = 0; /* pieces of work captured from this stream, */
    size_t joined = 0;   /* and how many of them another stream has waited for */
};

namespace
{

/* One recording of an event. */
struct Mark {
    cudaStream_t stream;
    bool in_capture;
    size_t captured;
    bool reached = false;
    Clock::time_point time = {};
};

} // namespace

struct CUevent_st {
    std::shared_ptr<Mark> mark;
};

struct CUgraph_st {
    std::vector<Work> nodes;
};

namespace
{

std::list<CUstream_st> streams;
std::chrono::nanoseconds spun;

struct {
    cudaStream_t origin;
    bool spoilt;
    std::vector<Work> nodes;
} capture;

/* Runs the stream's work, up to the mark if there is one. A faulted device drops the work. */
cudaError_t drain(cudaStream_t stream, const Mark *until = nullptr)
{
    if (stream->queue.empty())
        return emu::result();
    emu::DeviceAccess access;
    while (!stream->queue.empty() && !(until && until->reached)) {
        Work work = std::move(stream->queue.front());
        stream->queue.pop_front();
        if (!emu::has_fault())
            work();
    }
    return emu::result();
}

cudaError_t spoil_capture(cudaError_t error)
{
    capture.spoilt = true;
    return emu::result(error);
}

/* The default stream waits for every blocking stream, and they wait for it. */
cudaError_t run_on_default_stream(const Work &work)
{
    if (capture.origin && capture.origin->blocking)
        return spoil_capture(cudaErrorStreamCaptureImplicit);
    emu::DeviceAccess access;
    for (CUstream_st &stream : streams)
        if (stream.blocking)
            drain(&stream);
    if (!emu::has_fault())
        work();
    return emu::result();
}

cudaError_t submit(cudaStream_t stream, const Work &work)
{
    if (emu::has_fault())
        return emu::result();
    if (!stream)
        return run_on_default_stream(work);
    if (!stream->in_capture) {
        if (stream->queue.empty())
            stream->busy_since = Clock::now();
        stream->queue.push_back(work);
        return cudaSuccess;
    }
    if (capture.spoilt)
        return emu::result(cudaErrorStreamCaptureInvalidated);
    capture.nodes.push_back(work);
    stream->captured++;
    return cudaSuccess;
}

} // namespace

cudaError_t emu::enqueue(cudaStream_t stream, const Work &work)
{
    return submit(stream, is_dry_run ? [] {} : work);
}

cudaError_t emu::refuse_during_capture()
{
    return capture.origin ? spoil_capture(cudaErrorStreamCaptureUnsupported) : result();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    *stream = &streams.emplace_back(CUstream_st{flags != cudaStreamNonBlocking, {}});
    return emu::result();
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return cudaStreamCreateWithFlags(stream, 0);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    if (capture.origin)
        return emu::refuse_during_capture();
    return stream ? drain(stream) : run_on_default_stream([] {});
}

cudaError_t cudaDeviceSynchronize(void)
{
    if (capture.origin)
        return emu::refuse_during_capture();
    for (CUstream_st &stream : streams)
        drain(&stream);
    return emu::result();
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    *event = new CUevent_st;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    delete event;
    return emu::result();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    bool in_capture = stream && stream->in_capture;
    auto mark = std::make_shared<Mark>(Mark{stream, in_capture, in_capture ? stream->captured : 0});
    event->mark = mark;
    if (in_capture)
        return emu::result();
    return submit(stream, [mark] {
        mark->reached = true;
        mark->time = Clock::now();
    });
}

void ptx::spin(uint64_t duration_ns)
{
    spun += std::chrono::nanoseconds(duration_ns);
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    const std::shared_ptr<Mark> &mark = event->mark;
    if (!mark || mark->reached)
        return emu::result();
    Clock::duration busy_for = Clock::now() - mark->stream->busy_since;
    spun = {};
    cudaError_t error = cudaEventSynchronize(event);
    return error ? error : busy_for < spun ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    if (capture.origin)
        return emu::refuse_during_capture();
    const std::shared_ptr<Mark> &mark = event->mark;
    return mark && mark->stream ? drain(mark->stream, mark.get()) : emu::result();
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop)
{
    if (!start->mark || !stop->mark)
        return emu::result(cudaErrorInvalidResourceHandle);
    if (!start->mark->reached || !stop->mark->reached)
        return emu::result(cudaErrorNotReady);
    *milliseconds =
        std::chrono::duration<float, std::milli>(stop->mark->time - start->mark->time).count();
    return emu::result();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned)
{
    std::shared_ptr<Mark> mark = event->mark;
    if (!mark || !mark->stream)
        return emu::result();
    if (!mark->in_capture)
        return submit(stream, [mark] { drain(mark->stream, mark.get()); });
    if (!stream || !capture.origin)
        return emu::result(cudaErrorIllegalState);
    /* A graph replays its nodes in the order of their capture, which honours every wait. */
    stream->in_capture = true;
    mark->stream->joined = std::max(mark->stream->joined, mark->captured);
    return emu::result();
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode)
{
    if (!stream || capture.origin || emu::has_fault())
        return emu::result(cudaErrorIllegalState);
    capture = {stream, false, {}};
    stream->in_capture = true;
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
    *graph = nullptr;
    if (!stream || stream != capture.origin)
        return emu::result(cudaErrorIllegalState);
    capture.origin = nullptr;
    bool unjoined = false;
    for (CUstream_st &other : streams) {
        unjoined |= &other != stream && other.joined < other.captured;
        other.in_capture = false;
        other.captured = other.joined = 0;
    }
    if (capture.spoilt)
        return emu::result(cudaErrorStreamCaptureInvalidated);
    if (unjoined)
        return emu::result(cudaErrorStreamCaptureUnjoined);
    *graph = new CUgraph_st{std::move(capture.nodes)};
    return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    *count = graph->nodes.size();
    return emu::result(nodes ? cudaErrorInvalidValue : cudaSuccess);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *replay, cudaGraph_t graph, unsigned long long)
{
    *replay = new CUgraph_st(*graph);
    return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t replay, cudaStream_t)
{
    return emu::result(replay ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t replay, cudaStream_t stream)
{
    emu::counters.graphs_launched++;
    for (const Work &node : replay->nodes)
        if (cudaError_t error = emu::enqueue(stream, node))
            return error;
    return emu::result();
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    delete graph;
    return emu::result();
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t replay)
{
    return cudaGraphDestroy(replay);
}
