/* Expresses every direction as passes that slide filter taps over a source tensor.
 *
 * Forward and backward weights are one pass over x. Backward data slides the filter over dy, in one
 * pass for each phase of the stride. The same taps reach all pixels of dx in one phase, so no zeros
 * need inserting into dy. A phase that no tap reaches is a pass without taps. */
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

/* Returns a pass that copies dy unchanged. */
pass pass_over_dy(const convrig_problem *problem);

#endif
