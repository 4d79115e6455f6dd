/* Our own kernels that run before and after cuDNN's. Each is queued on `stream`. */
#ifndef CUDA_CUDNN_KERNELS_H
#define CUDA_CUDNN_KERNELS_H

#include <convrig/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One tensor in both layouts. `channels` is the count in NHWC. It may exceed the real count, up to
 * the end of the last block, and the zeros of the pad lanes then become channels. In 3D
 * each slice is an image. */
typedef struct {
    int64_t images, pixels, channels;
    int element_bytes;
} image_shape;

const char *convert_to_nhwc(image_shape shape, const void *nc1hwc0, void *nhwc, void *stream);

/* Writes the pad lanes as zero. */
const char *convert_to_nc1hwc0(image_shape shape, const void *nhwc, void *nc1hwc0, void *stream);

/* From Fractal-Z to [K][T][R][S][C/groups]. */
const char *convert_weights(const convrig_problem *problem, const void *fractal_z, void *krsc,
                            void *stream);

/* From [K][T][R][S][C/groups] to Fractal-Z, in dw's type. Writes the pad lanes as zero. */
const char *convert_weight_gradient(const convrig_problem *problem, const void *krsc,
                                    void *fractal_z, void *stream);

/* From `sums` to y, in NHWC. Only integers may have their sums elsewhere than in y. */
const char *apply_epilogue(const convrig_call *call, const void *sums);

#ifdef __cplusplus
}
#endif

#endif
