/* cudnn: the library that the GPU backends are measured against, in NHWC. */
#include "cudnn/nhwc.h"

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {
        .abi_version = CONVRIG_ABI_VERSION,
        .name = "cudnn",
        .takes = CUDNN_BACKEND_TAKES,
        .layout = CONVRIG_NHWC,
        .memory = CONVRIG_CUDA,
        .prepare = nhwc_prepare,
        .run = nhwc_run,
        .release = nhwc_release,
    };
    return index == 0 ? &backend : NULL;
}
