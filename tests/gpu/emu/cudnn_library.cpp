/* cuDNN with no GPU, loaded through CONVRIG_CUDNN in place of the real library.
 *
 * Descriptors, heuristics and plans are the real library's, made for the card that
 * DEVICE_DESCRIPTION describes. Only the handle and the execution are stand-ins.
 *
 * The engines that compile at run time appear only beside a driver, and are slow to plan. For them
 * EMU_CUDNN_DRIVER names the toolkit's stub. With EMU_CUDNN_NO_COMPILING they are only counted.
 *
 * With EMU_CUDNN_REFUSALS=N, the first N executions fail. */
#include "cudnn_counts.h"
#include "cudnn_records.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <set>
#include <sstream>

/* The handle attributes are deprecated, and are the very ones to intercept. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define REAL(name) reinterpret_cast<decltype(&(name))>(real_function(#name))

struct cudnnContext {
    cudaStream_t stream;
    cudnnBackendDescriptor_t device;
};

std::map<cudnnBackendDescriptor_t, emu::Record> emu::records;

namespace
{

using emu::records;

cudnnContext context;
cudnn_counts counts;
/* Plans whose kernel no driver has loaded. cuDNN takes them for unfinished. */
std::set<cudnnBackendDescriptor_t> unloaded_plans;

/* The stub calls itself libcuda.so.1, so cuDNN finds it once it is loaded. */
void *open_real_library()
{
    const char *driver = getenv("EMU_CUDNN_DRIVER");
    if (driver && !dlopen(driver, RTLD_NOW))
        return nullptr;
    return dlopen(CUDNN_LIBRARY_AT_BUILD, RTLD_NOW);
}

void *real_function(const char *name)
{
    static void *library = open_real_library();
    void *function = library ? dlsym(library, name) : nullptr;
    if (!function) {
        fprintf(stderr, "emulator: %s\n", dlerror());
        abort();
    }
    return function;
}

/* Without a driver, cuDNN loads and unloads NVRTC for every graph, which takes far longer than the
 * planning. A copy that stays loaded prevents that. Where none is found, planning is only slower.
 */
void keep_nvrtc_loaded()
{
    std::string name = "libnvrtc.so." + std::to_string(REAL(cudnnGetCudartVersion)() / 1000);
    std::string library = CUDNN_LIBRARY_AT_BUILD;
    std::string beside = library.substr(0, library.rfind('/') + 1) + name;
    if (!dlopen(beside.c_str(), RTLD_LAZY))
        dlopen(name.c_str(), RTLD_LAZY);
}

size_t value_bytes(cudnnBackendAttributeType_t type)
{
    if (type == CUDNN_TYPE_BOOLEAN)
        return 1;
    bool is_wide = type == CUDNN_TYPE_INT64 || type == CUDNN_TYPE_DOUBLE ||
                   type == CUDNN_TYPE_VOID_PTR || type == CUDNN_TYPE_BACKEND_DESCRIPTOR;
    return is_wide ? 8 : 4;
}

cudnnStatus_t set_device(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name)
{
    return REAL(cudnnBackendSetAttribute)(descriptor, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
                                          &context.device);
}

/* Whether the engine of a plan's configuration has any of these notes. */
bool has_note(cudnnBackendDescriptor_t plan, cudnnBackendAttributeName_t name,
              cudnnBackendAttributeType_t type, std::set<int> wanted)
{
    enum { MOST_NOTES = 64 };
    auto config =
        records.at(plan).value<cudnnBackendDescriptor_t>(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
    cudnnBackendDescriptor_t engine;
    int notes[MOST_NOTES];
    int64_t count = 0;
    if (REAL(cudnnBackendCreateDescriptor)(CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine) ||
        REAL(cudnnBackendGetAttribute)(config, CUDNN_ATTR_ENGINECFG_ENGINE,
                                       CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &count, &engine) ||
        REAL(cudnnBackendGetAttribute)(engine, name, type, MOST_NOTES, &count, notes) ||
        REAL(cudnnBackendDestroyDescriptor)(engine)) {
        fputs("emulator: cannot read the notes of a cuDNN engine\n", stderr);
        abort();
    }
    return std::any_of(notes, notes + count, [&](int note) { return wanted.count(note) > 0; });
}

cudnnStatus_t finish_plan(cudnnBackendDescriptor_t plan)
{
    counts.plans++;
    counts.on_tensor_cores +=
        has_note(plan, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                 {CUDNN_NUMERICAL_NOTE_TENSOR_CORE, CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS});
    if (!has_note(plan, CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE,
                  {CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION}))
        return REAL(cudnnBackendFinalize)(plan);
    counts.compiled++;
    if (!getenv("EMU_CUDNN_NO_COMPILING")) {
        /* The stub refuses to load the kernel, which comes after compiling it. */
        cudnnStatus_t status = REAL(cudnnBackendFinalize)(plan);
        if (status != CUDNN_STATUS_EXECUTION_FAILED_CUDA_DRIVER)
            return status;
    }
    unloaded_plans.insert(plan);
    return CUDNN_STATUS_SUCCESS;
}

} // namespace

extern "C" __attribute__((visibility("default"))) const cudnn_counts *emu_cudnn_counts()
{
    return &counts;
}

size_t cudnnGetVersion()
{
    return REAL(cudnnGetVersion)();
}

const char *cudnnGetErrorString(cudnnStatus_t status)
{
    return REAL(cudnnGetErrorString)(status);
}

void cudnnGetLastErrorString(char *message, size_t size)
{
    REAL(cudnnGetLastErrorString)(message, size);
}

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle)
{
    *handle = &context;
    keep_nvrtc_loaded();
    std::ostringstream text;
    text << std::ifstream(DEVICE_DESCRIPTION).rdbuf();
    std::string json = text.str();
    if (auto status = REAL(cudnnBackendCreateDescriptor)(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR,
                                                         &context.device))
        return status;
    if (auto status = REAL(cudnnBackendSetAttribute)(
            context.device, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION, CUDNN_TYPE_CHAR,
            int64_t(json.size()), json.data()))
        return status;
    return REAL(cudnnBackendFinalize)(context.device);
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream)
{
    handle->stream = stream;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t type,
                                           cudnnBackendDescriptor_t *descriptor)
{
    if (auto status = REAL(cudnnBackendCreateDescriptor)(type, descriptor))
        return status;
    records[*descriptor] = {type, {}};
    if (type == CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
        return set_device(*descriptor, CUDNN_ATTR_ENGINEHEUR_DEVICEPROP);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor)
{
    records.erase(descriptor);
    unloaded_plans.erase(descriptor);
    return REAL(cudnnBackendDestroyDescriptor)(descriptor);
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, int64_t count,
                                       const void *values)
{
    if (type == CUDNN_TYPE_HANDLE) {
        if (*static_cast<const cudnnHandle_t *>(values) != &context)
            return CUDNN_STATUS_BAD_PARAM;
        return name == CUDNN_ATTR_EXECUTION_PLAN_HANDLE
                   ? set_device(descriptor, CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP)
                   : CUDNN_STATUS_SUCCESS;
    }
    if (name == CUDNN_ATTR_ENGINEHEUR_MODE)
        counts.fallback_lists +=
            *static_cast<const cudnnBackendHeurMode_t *>(values) == CUDNN_HEUR_MODE_FALLBACK;
    const char *bytes = static_cast<const char *>(values);
    records.at(descriptor).attributes[name].assign(bytes, bytes + count * value_bytes(type));
    return REAL(cudnnBackendSetAttribute)(descriptor, name, type, count, values);
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, int64_t room,
                                       int64_t *count, void *values)
{
    if (name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE && unloaded_plans.count(descriptor)) {
        *count = 1;
        *static_cast<int64_t *>(values) = 0;
        return CUDNN_STATUS_SUCCESS;
    }
    /* A configuration inherits the graph of the heuristics that suggested it. */
    for (int64_t i = 0; name == CUDNN_ATTR_ENGINEHEUR_RESULTS && i < room; i++)
        records.at(static_cast<cudnnBackendDescriptor_t *>(values)[i]).attributes =
            records.at(descriptor).attributes;
    return REAL(cudnnBackendGetAttribute)(descriptor, name, type, room, count, values);
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor)
{
    if (records.at(descriptor).type == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
        return finish_plan(descriptor);
    return REAL(cudnnBackendFinalize)(descriptor);
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan,
                                  cudnnBackendDescriptor_t pack)
{
    static int refused;
    if (const char *wanted = getenv("EMU_CUDNN_REFUSALS"); wanted && refused < atoi(wanted)) {
        refused++;
        return CUDNN_STATUS_NOT_SUPPORTED;
    }
    /* Overwrites all of the workspace, which fails if less was given than the plan asks for. */
    int64_t count, bytes;
    if (auto status = cudnnBackendGetAttribute(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                                               CUDNN_TYPE_INT64, 1, &count, &bytes))
        return status;
    void *workspace = records.at(pack).value<void *>(CUDNN_ATTR_VARIANT_PACK_WORKSPACE);
    if (cudaMemsetAsync(workspace, 0xff, size_t(bytes), handle->stream) != cudaSuccess)
        return CUDNN_STATUS_EXECUTION_FAILED_CUDART;
    const emu::Record &config = records.at(plan).link(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
    return emu::execute_graph(config.link(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH), records.at(pack),
                              handle->stream);
}
