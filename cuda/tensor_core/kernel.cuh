/* What the planner knows of a kernel: its name, and the candidates that it offers for a problem. */
#ifndef CUDA_TENSOR_CORE_KERNEL_CUH
#define CUDA_TENSOR_CORE_KERNEL_CUH

#include "common/gpu.h"
#include "tensor_core/output.cuh"

#include <functional>
#include <string>
#include <vector>

struct Operands {
    const void *x;
    const void *w;         /* the packed weights, for a candidate that has any */
    Output output;         /* with split-K, room for one f32 y for each part */
    const void *fractal_z; /* the weights as they were given */
};

struct Candidate {
    int splits;          /* the parts of the sum, which the planner adds up */
    size_t packed_bytes; /* 0 if it reads Fractal-Z as it is */
    /* All that precedes `run` and is not timed, such as packing the weights. */
    std::function<const char *(const Geometry &, const void *w, void *packed, void *stream)> set_up;
    std::function<const char *(const Geometry &, const Operands &, void *stream)> run;
    const char *remark = ""; /* for the plan's note */
};

struct Kernel {
    std::string name;
    /* Returns none if the kernel does not take the problem. `splits` is what the options ask for,
     * or 0 for any. */
    std::function<std::vector<Candidate>(const Geometry &, const gpu_limits &, int splits)>
        candidates;
};

/* For layers that would leave most of each slice of a GEMM empty. */
Kernel stem_kernel();
Kernel depthwise_kernel();

#endif
