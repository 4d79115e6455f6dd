/* The reference on a GPU. It runs in a worker of its own, which loads no backend. */
#ifndef RUNNER_CUDA_REFERENCE_H
#define RUNNER_CUDA_REFERENCE_H

#include "base/shared_memory.h"
#include "check/expected/expected.h"
#include "runner/worker/client.h"

typedef struct {
    worker worker;
    shared_memory arrays[TENSOR_COUNT];
} cuda_reference;

/* Fails, with the reason, where there is no working GPU. Close it either way. */
bool cuda_reference_open(cuda_reference *self, const cpu_set_t *cpus, int device_index,
                         reference_method *method, error *err);
void cuda_reference_close(cuda_reference *self);

#endif
