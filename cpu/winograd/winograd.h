/* Winograd's F(4x4, 3x3). An item of work transforms the inputs of a chunk of tiles, multiplies
 * them by the transformed weights as 36 pointwise layers on cpu-direct's micro-kernel, and
 * transforms the sums back. That takes 36 products for 16 outputs, where direct convolution takes
 * 144. */
#ifndef CPU_WINOGRAD_WINOGRAD_H
#define CPU_WINOGRAD_WINOGRAD_H

#include "common/method.h"
#include "direct/pieces.h"

typedef struct {
    direct_plan layer; /* of one point: gives the panels and the slices */
    split cut;         /* of tiles by filters */
    int threads;
    bool prefetch_points; /* a chunk's points do not stay in level 2 */
    bool stream;
    int64_t tiles_down, tiles_across;
    /* In floats: between the points of the inputs, sums and weights, and between threads. */
    int64_t input_stride, sum_stride, weight_stride, thread_floats;
    float *weights; /* [point][panel][channel][filter] */
    float *bias;
} winograd_state;

typedef struct {
    const winograd_state *state;
    const convrig_call *call;
} winograd_job;

enum { WINOGRAD_MAX_TILES = 96 };

extern const method winograd_method;

/* With few input channels the transforms cost more than they save. */
bool winograd_pays(const convrig_call *call);
void winograd_run(const void *state, const convrig_call *call);

#endif
