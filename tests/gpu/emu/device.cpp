/* The emulated card: its properties, its errors and its limits on a launch. */
#include "runtime.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <execinfo.h>
#include <map>
#include <utility>

namespace
{

constexpr int default_shared_bytes = 48 * 1024;

int card_capability = 90;
cudaError_t fault_error;
std::map<const void *, cudaError_t> last_errors; /* by module */
char fault_cause[256];
std::map<const void *, int> shared_allowances;

struct ErrorText {
    cudaError_t error;
    const char *name, *text;
};

const ErrorText &error_text(cudaError_t error)
{
    static const ErrorText texts[] = {
        {cudaSuccess, "cudaSuccess", "no error"},
        {cudaErrorInvalidValue, "cudaErrorInvalidValue", "invalid argument"},
        {cudaErrorMemoryAllocation, "cudaErrorMemoryAllocation", "out of memory"},
        {cudaErrorInvalidConfiguration, "cudaErrorInvalidConfiguration", "invalid grid or block"},
        {cudaErrorInvalidDevice, "cudaErrorInvalidDevice", "no such device"},
        {cudaErrorInvalidResourceHandle, "cudaErrorInvalidResourceHandle", "invalid handle"},
        {cudaErrorIllegalState, "cudaErrorIllegalState", "not possible in this state"},
        {cudaErrorNotReady, "cudaErrorNotReady", "not finished"},
        {cudaErrorIllegalAddress, "cudaErrorIllegalAddress", "illegal address"},
        {cudaErrorMisalignedAddress, "cudaErrorMisalignedAddress", "misaligned address"},
        {cudaErrorLaunchFailure, "cudaErrorLaunchFailure", "launch failure"},
        {cudaErrorStreamCaptureUnsupported, "cudaErrorStreamCaptureUnsupported",
         "not allowed during capture"},
        {cudaErrorStreamCaptureInvalidated, "cudaErrorStreamCaptureInvalidated",
         "the capture was spoilt"},
        {cudaErrorStreamCaptureUnjoined, "cudaErrorStreamCaptureUnjoined",
         "the capture has unjoined work"},
        {cudaErrorStreamCaptureImplicit, "cudaErrorStreamCaptureImplicit",
         "the default stream was used during capture"},
    };
    static const ErrorText unknown = {cudaSuccess, "unknown", "unknown error"};
    for (const ErrorText &text : texts)
        if (text.error == error)
            return text;
    return unknown;
}

const void *module_of(const void *code)
{
    Dl_info info;
    return dladdr(code, &info) ? info.dli_fbase : nullptr;
}

/* That of the module which called into the emulator. */
cudaError_t &last_error()
{
    void *callers[16];
    int count = backtrace(callers, 16), depth = 0;
    const void *own = module_of(&fault_error);
    /* A sanitizer's own frame may come first. */
    while (depth < count && module_of(callers[depth]) != own)
        depth++;
    while (depth < count && module_of(callers[depth]) == own)
        depth++;
    return last_errors[depth < count ? module_of(callers[depth]) : own];
}

/* An H100's, unless a test asks for fewer, so that small cases give a block several tiles. */
int multiprocessors()
{
    const char *asked = getenv("EMU_MULTIPROCESSORS");
    return asked ? atoi(asked) : 132;
}

cudaError_t check_device(int device)
{
    return emu::result(device == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}

bool within(dim3 size, dim3 limit)
{
    return size.x >= 1 && size.y >= 1 && size.z >= 1 && size.x <= limit.x && size.y <= limit.y &&
           size.z <= limit.z;
}

} // namespace

int emu::card_shared_bytes = emu::most_shared_bytes;
bool emu::is_dry_run;
emu_counters emu::counters;

cudaError_t emu::result(cudaError_t error)
{
    if (has_fault())
        error = fault_error;
    if (error != cudaSuccess)
        last_error() = error;
    return error;
}

void emu::set_fault(cudaError_t error, const char *cause)
{
    fault_error = error;
    snprintf(fault_cause, sizeof fault_cause, "%s", cause);
}

bool emu::has_fault()
{
    return fault_error != cudaSuccess;
}

cudaError_t emu::launch(const cudaLaunchConfig_t &config, const void *kernel,
                        const std::function<void()> &thread_body)
{
    const dim3 &block = config.blockDim;
    if (!within(config.gridDim, dim3(INT32_MAX, 65535, 65535)) ||
        !within(block, dim3(1024, 1024, 64)) || block.x * block.y * block.z > 1024)
        return result(cudaErrorInvalidConfiguration);
    int allowance = shared_allowances.try_emplace(kernel, default_shared_bytes).first->second;
    if (config.dynamicSmemBytes > size_t(std::min(allowance, card_shared_bytes)))
        return result(cudaErrorInvalidValue);
    return enqueue(config.stream, [config, thread_body] { run_grid(config, thread_body); });
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute, int value)
{
    if (value < 0 || value > emu::card_shared_bytes)
        return emu::result(cudaErrorInvalidValue);
    shared_allowances[kernel] = value;
    return emu::result();
}

emu_counters emu_count(void)
{
    return emu::counters;
}

void emu_clear_fault(void)
{
    fault_error = cudaSuccess;
    last_errors.clear();
}

void emu_set_card(int capability, int shared_bytes)
{
    card_capability = capability;
    emu::card_shared_bytes = std::min(shared_bytes, emu::most_shared_bytes);
}

void emu_set_dry_run(bool is_dry)
{
    emu::is_dry_run = is_dry;
}

cudaError_t cudaGetLastError(void)
{
    return std::exchange(last_error(), fault_error);
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error();
}

const char *cudaGetErrorName(cudaError_t error)
{
    return error_text(error).name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return emu::has_fault() && error == fault_error ? fault_cause : error_text(error).text;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    return cudaDriverGetVersion(version);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
    *device = 0;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    return check_device(device);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device)
{
    snprintf(properties->name, sizeof properties->name, "emulated GPU (its times mean nothing)");
    return check_device(device);
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device)
{
    snprintf(text, size, "emulated");
    return check_device(device);
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device)
{
    switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
        *value = multiprocessors();
        break;
    case cudaDevAttrL2CacheSize:
        *value = 1 << 20;
        break;
    case cudaDevAttrComputeCapabilityMajor:
        *value = card_capability / 10;
        break;
    case cudaDevAttrComputeCapabilityMinor:
        *value = card_capability % 10;
        break;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
        *value = emu::card_shared_bytes;
        break;
    }
    return device == 0 ? cudaSuccess : emu::result(cudaErrorInvalidDevice);
}
