/* Keeps a GPU initialised from one worker to the next.
 *
 * Without persistence mode the driver unloads a GPU's state when the last process closes its device
 * file, and the next process waits 1 to 3 s for it. See NVIDIA's "Driver Persistence". */
#ifndef RUNNER_GPU_HOLD_H
#define RUNNER_GPU_HOLD_H

#include "runner/worker_client.h"

/* Call it with each reply. At the first from a GPU, the program opens the device files that the
 * worker has open, until it ends. That makes no CUDA context, and takes no device memory. */
void gpu_hold(const worker *user, const reply *answer);

#endif
