/* The backend around a family of kernels: candidates, tuning and launches. */
#ifndef CUDA_TENSOR_CORE_PLANNER_CUH
#define CUDA_TENSOR_CORE_PLANNER_CUH

#include "tensor_core/kernel.cuh"

constexpr int any_capability = 0;

/* The planner adds the stem and depthwise kernels to every family. */
struct KernelFamily {
    const char *instruction;
    std::vector<Kernel> (*kernels)();
    int only_capability;
    bool takes_integers = false;
};

convrig_backend tensor_core_backend(const char *name, const KernelFamily *family);

#endif
