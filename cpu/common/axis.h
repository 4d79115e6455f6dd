/* The depth, the height or the width of a convolution. */
#ifndef CPU_COMMON_AXIS_H
#define CPU_COMMON_AXIS_H

#include "common/numbers.h"

#include <convrig/backend.h>

typedef struct {
    int64_t inputs, outputs, taps, stride, dilation, pad;
} axis;

static inline axis depth_of(const convrig_problem *of)
{
    return (axis){of->d, of->o, of->t, of->stride_d, of->dilation_d, of->pad_front};
}

static inline axis height_of(const convrig_problem *of)
{
    return (axis){of->h, of->p, of->r, of->stride_h, of->dilation_h, of->pad_top};
}

static inline axis width_of(const convrig_problem *of)
{
    return (axis){of->w, of->q, of->s, of->stride_w, of->dilation_w, of->pad_left};
}

/* The outputs whose filter window touches no padding. */
static inline range outputs_inside(axis along)
{
    int64_t begin = ceil_div(along.pad, along.stride), reach = (along.taps - 1) * along.dilation;
    return (range){begin, clamp(ceil_div(along.inputs + along.pad - reach, along.stride), begin,
                                along.outputs)};
}

#endif
