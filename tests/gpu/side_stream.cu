/* Two plug-ins that work on a stream of their own. Only one makes the call's stream wait for it. */
#include "direct/forward.cuh"

namespace
{

template <bool joins>
convrig_status run(const convrig_call *call, convrig_plan *)
{
    static cudaStream_t side;
    static cudaEvent_t done;
    if (!side &&
        (cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking) || cudaEventCreate(&done)))
        return CONVRIG_ERROR;
    convrig_call aside = *call;
    aside.stream = side;
    bool failed =
        launch_direct_forward<float>(aside, call->y) ||
        (joins && (cudaEventRecord(done, side) ||
                   cudaStreamWaitEvent(static_cast<cudaStream_t>(call->stream), done, 0)));
    return failed ? CONVRIG_ERROR : CONVRIG_OK;
}

} // namespace

const convrig_backend *convrig_backend_at(size_t index)
{
    constexpr uint64_t takes = CONVRIG_F32 | CONVRIG_FORWARD;
    static const convrig_backend backends[] = {
        {CONVRIG_ABI_VERSION, "joins", takes, CONVRIG_NC1HWC0, CONVRIG_CUDA, nullptr, nullptr,
         run<true>},
        {CONVRIG_ABI_VERSION, "strays", takes, CONVRIG_NC1HWC0, CONVRIG_CUDA, nullptr, nullptr,
         run<false>}};
    return index < 2 ? &backends[index] : nullptr;
}
