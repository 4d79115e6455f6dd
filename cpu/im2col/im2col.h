/* What cpu-im2col's plan holds, and its two ways of running. */
#ifndef CPU_IM2COL_IM2COL_H
#define CPU_IM2COL_IM2COL_H

#include "common/method.h"
#include "im2col/copy.h"

#include <convrig/epilogue.h>

#define IM2COL_TAKES                                                                               \
    (CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_8_BIT | CONVRIG_FORWARD |                  \
     CONVRIG_BACKWARD_DATA | CONVRIG_BACKWARD_WEIGHTS | CONVRIG_EPILOGUES | CONVRIG_GROUPS |       \
     CONVRIG_F32_OUTPUT | CONVRIG_F16_OUTPUT | CONVRIG_8_BIT_OUTPUT | CONVRIG_ZERO_POINTS |        \
     CONVRIG_3D | CONVRIG_TRANSPOSED)

extern const method im2col_method;

typedef struct {
    tiling cut;
    int64_t first_item, first_weight;
} tiled_pass;

typedef struct {
    convrig_problem plain; /* the problem, or the one that it mirrors if it is transposed */
    const tile_copies *copies;
    bool stream;
    int threads;
    int64_t items, thread_floats;
    /* For each pass, one [terms][filters] matrix for each tile's filters, in the order of k. NULL
     * where that would take too much memory, and each tile packs its own. */
    float *weights;
    float *scale, *bias; /* one allocation; ones and zeros where the problem has none */
    float x_values[256], w_values[256]; /* of each byte, if the type has 8 bits */
    int64_t pass_count;
    tiled_pass passes[];
} im2col_state;

typedef struct {
    const im2col_state *state;
    const convrig_call *call; /* for the plain problem */
} im2col_job;

/* Forward and backward data. */
int64_t slide_weight_floats(const tiling *cut);
int64_t slide_thread_floats(const im2col_state *state, const tiling *cut);
void slide_pack(const im2col_job *job);
void slide_run(const im2col_job *job);

/* Backward weights. The shared floats follow those of all the threads. */
int64_t gradient_thread_floats(const tiling *cut);
int64_t gradient_shared_floats(const tiling *cut);
void gradient_run(const im2col_job *job);

#endif
