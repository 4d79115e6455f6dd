/* What the parts of the emulated runtime share. */
#ifndef EMU_RUNTIME_H
#define EMU_RUNTIME_H

#include <cuda_runtime.h>
#include <emulator.h>

namespace emu
{

/* device.cpp */

constexpr int most_shared_bytes = 227 * 1024;
extern int card_shared_bytes;
extern bool is_dry_run;
extern emu_counters counters;

/* What a runtime call returns: the fault if there has been one, else `error`. */
cudaError_t result(cudaError_t error = cudaSuccess);
/* Like a fault on a GPU, this one fails every later call. */
void set_fault(cudaError_t error, const char *cause);
bool has_fault();

/* memory.cpp */

bool is_device_memory(const void *address, size_t bytes);

/* Work maps the device memory that it needs, and the outermost of these unmaps it on leaving. So
 * host code that touches device memory crashes. */
struct DeviceAccess {
    DeviceAccess();
    ~DeviceAccess();
    DeviceAccess(const DeviceAccess &) = delete;
    DeviceAccess &operator=(const DeviceAccess &) = delete;
};

void map_all_memory();

/* stream.cpp */

/* Work runs only when something waits for it, so a missing wait shows. */
cudaError_t enqueue(cudaStream_t stream, const std::function<void()> &work);
/* For calls that a graph cannot replay. Spoils the capture and returns an error if there is one. */
cudaError_t refuse_during_capture();

/* block.cpp */

void run_grid(const cudaLaunchConfig_t &config, const std::function<void()> &thread_body);

} // namespace emu

#endif
