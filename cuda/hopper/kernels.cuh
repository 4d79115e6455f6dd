/* The persistent kernels of cuda-wgmma. They differ in how x reaches the tensor cores. */
#ifndef CUDA_HOPPER_KERNELS_CUH
#define CUDA_HOPPER_KERNELS_CUH

#include "tensor_core/kernel.cuh"

/* im2col-* and tiled-* */
void add_tensor_map_kernels(std::vector<Kernel> &kernels);
/* halo-* and bulk-* */
void add_strip_kernels(std::vector<Kernel> &kernels);

#endif
