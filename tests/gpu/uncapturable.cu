/* Two right plug-ins that wait for their stream, which spoils a capture. As many programs do, they
 * learn of errors from the runtime's last error: one fetches it, and the other only looks. */
#include "direct/forward.cuh"

namespace
{

template <cudaError_t (*last_error)()>
convrig_status run(const convrig_call *call, convrig_plan *)
{
    if (launch_direct_forward<float>(*call, call->y) || last_error() != cudaSuccess)
        return CONVRIG_ERROR;
    cudaStreamSynchronize(static_cast<cudaStream_t>(call->stream));
    return CONVRIG_OK;
}

convrig_backend describe(const char *name, decltype(convrig_backend::run) function)
{
    convrig_backend backend = {};
    backend.abi_version = CONVRIG_ABI_VERSION;
    backend.name = name;
    backend.takes = CONVRIG_F32 | CONVRIG_FORWARD;
    backend.memory = CONVRIG_CUDA;
    backend.run = function;
    return backend;
}

} // namespace

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backends[] = {describe("fetches", run<cudaGetLastError>),
                                               describe("peeks", run<cudaPeekAtLastError>)};
    return index < 2 ? &backends[index] : nullptr;
}
