/* Every direction as passes that slide taps over a source tensor.
 *
 * Forward and backward weights are one pass over x. Backward data slides the filter over dy, in one
 * pass for each phase of the stride: the pixels of dx in one phase are all reached by the same
 * taps, so no product is spent on a stride's holes. A phase that no tap reaches is a pass with
 * none. */
#ifndef CPU_IM2COL_PASS_H
#define CPU_IM2COL_PASS_H

#include <convrig/backend.h>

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
    pass_axis down, across;
} pass;

int64_t pass_count(const convrig_problem *problem);
pass pass_at(const convrig_problem *problem, int64_t index);

/* One that copies dy as it is. */
pass pass_over_dy(const convrig_problem *problem);

#endif
