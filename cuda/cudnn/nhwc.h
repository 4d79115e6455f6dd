/* The functions of the cudnn backend, which cudnn-5d wraps in conversions. */
#ifndef CUDA_CUDNN_NHWC_H
#define CUDA_CUDNN_NHWC_H

#include <convrig/backend.h>

#define CUDNN_BACKEND_TAKES                                                                        \
    (CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_FORWARD | CONVRIG_BACKWARD_DATA |          \
     CONVRIG_BACKWARD_WEIGHTS | CONVRIG_BIAS | CONVRIG_RELU | CONVRIG_GROUPS |                     \
     CONVRIG_F32_OUTPUT | CONVRIG_3D | CONVRIG_TRANSPOSED)

convrig_status nhwc_prepare(const convrig_call *call, convrig_plan *plan);
convrig_status nhwc_run(const convrig_call *call, convrig_plan *plan);
void nhwc_release(convrig_plan *plan);

#endif
