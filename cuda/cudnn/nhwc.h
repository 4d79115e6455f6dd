/* The functions of the cudnn backend, which cudnn-5d wraps in conversions. */
#ifndef CUDA_CUDNN_NHWC_H
#define CUDA_CUDNN_NHWC_H

#include <convrig/epilogue.h>

#define CUDNN_BACKEND_TAKES                                                                        \
    (CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_8_BIT | CONVRIG_FORWARD |                  \
     CONVRIG_BACKWARD_DATA | CONVRIG_BACKWARD_WEIGHTS | CONVRIG_EPILOGUES | CONVRIG_GROUPS |       \
     CONVRIG_F32_OUTPUT | CONVRIG_F16_OUTPUT | CONVRIG_8_BIT_OUTPUT | CONVRIG_3D |                 \
     CONVRIG_TRANSPOSED)

/* Of each part of a workspace. */
enum { CUDNN_BACKEND_ALIGNMENT = 256 };

convrig_status nhwc_prepare(const convrig_call *call, convrig_plan *plan);
convrig_status nhwc_run(const convrig_call *call, convrig_plan *plan);
void nhwc_release(convrig_plan *plan);

#endif
