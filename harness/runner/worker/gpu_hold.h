/* Keeps a GPU initialised from one worker to the next.
 *
 * Without persistence mode the driver unloads a GPU's state when the last process closes its device
 * file, and the next process waits 1 to 3 s for it. See NVIDIA's "Driver Persistence". */
#ifndef RUNNER_WORKER_GPU_HOLD_H
#define RUNNER_WORKER_GPU_HOLD_H

#include <sys/types.h>

/* The first call opens the device files that this worker has open, until the program ends. That
 * makes no CUDA context, and takes no device memory. */
void gpu_hold(pid_t worker);

#endif
