/* Expresses every direction as passes that slide filter taps over a source tensor.
 *
 * Forward and backward weights are one pass over x. Backward data slides the filter over dy, in one
 * pass for each phase of the stride. The same taps reach all pixels of dx in one phase, so no zeros
 * need inserting into dy. A phase that no tap reaches is a pass without taps.
 *
 * For a transposed problem, give these functions its convrig_mirrored(). */
#ifndef CPU_COMMON_PASS_H
#define CPU_COMMON_PASS_H

#include "common/sizes.h"

/* Output i, under tap j, sees input origin + i * stride + j * dilation. */
typedef struct {
    int64_t inputs, outputs, taps;
    int64_t origin, stride, dilation;
    int64_t first_tap, tap_step;                    /* where the taps lie in the filter */
    int64_t first_target, target_step, target_size; /* and the outputs in their tensor */
} pass_axis;

typedef struct {
    int64_t n, groups;
    int64_t channels, filters; /* of the source and of the target, over all groups */
    pass_axis deep, down, across;
} pass;

/* A place in the problem's filter. */
typedef struct {
    int64_t t, r, s;
} filter_tap;

static inline int64_t pass_taps(const pass *shape)
{
    return shape->deep.taps * shape->down.taps * shape->across.taps;
}

/* `tap` counts through the pass's own taps, with the columns fastest. */
filter_tap pass_tap(const pass *shape, int64_t tap);

/* The offset in w of the weight that takes a channel of a group to a filter. Both are the pass's,
 * so in backward data they are the problem's filter and channel. */
int64_t pass_weight_offset(const convrig_problem *problem, int64_t filter, int64_t channel,
                           filter_tap at);

int64_t pass_count(const convrig_problem *problem);
pass pass_at(const convrig_problem *problem, int64_t index);

/* Returns a pass that copies dy unchanged. */
pass pass_over_dy(const convrig_problem *problem);

#endif
