/* How cuDNN is told where the filter goes. It has no transposed convolution, so one is stated as
 * the plain one that it mirrors. */
#ifndef CUDA_CUDNN_WINDOW_H
#define CUDA_CUDNN_WINDOW_H

#include <convrig/backend.h>

#include <stdbool.h>

enum { MAX_AXES = 3 };

/* Each array is by depth, row and column. A 2D problem uses the last two. */
typedef struct {
    int64_t axes;
    int64_t before[MAX_AXES], after[MAX_AXES], strides[MAX_AXES], dilations[MAX_AXES];
    /* The part of y that cuDNN is shown. Output padding may put the rest beyond every tap. */
    int64_t y_extent[MAX_AXES];
    bool crops_y;
    bool is_empty; /* y is cropped to nothing, which cuDNN cannot be told */
} conv_window;

conv_window window_of(const convrig_problem *problem);

#endif
