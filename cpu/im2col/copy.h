/* cpu-im2col's vector loops, compiled once for each instruction set. */
#ifndef CPU_IM2COL_COPY_H
#define CPU_IM2COL_COPY_H

#include "im2col/matrix.h"
#include "im2col/tiling.h"

/* The part of a source that one product needs. Terms run over taps of `channels` each. */
typedef struct {
    const pass *shape;
    uint64_t type;
    const void *tensor;
    int64_t first_channel, channels;
    range pixels, terms;
    const float *byte_values; /* of an 8-bit type: each byte's value, less the zero point */
} patch_source;

typedef struct {
    const pass *shape;
    uint64_t type;
    void *tensor;
    const convrig_problem *problem;
    const float *scale, *bias; /* one value for each filter, and a spare block */
    const void *residual;
    bool stream;
} sum_target;

typedef struct {
    /* Writes patches[pixel][term] as f32, and up to 15 more values after each row. */
    void (*gather)(const patch_source *from, matrix patches);
    /* Applies the epilogue, rounds, and writes the tile's outputs with their pad lanes. For an s32
     * output `sums` holds the bits of integers, which have their bias already. */
    void (*scatter)(const sum_target *to, const tile *at, matrix sums);
    /* Rounds `count` values into a tensor. */
    void (*narrow)(uint64_t type, void *tensor, int64_t offset, const float *values, int64_t count);

    /* The two depthwise products. With l = term % 16:
     * sums[pixel][l] += patches[pixel][term] * weights[term], and
     * sums[term] += patches[pixel][term] * dy[pixel][l]. */
    void (*sum_over_taps)(int64_t pixels, int64_t terms, matrix patches, const float *weights,
                          matrix sums);
    void (*sum_over_pixels)(int64_t pixels, int64_t terms, matrix patches, matrix dy, float *sums);
} tile_copies;

extern const tile_copies copies_portable, copies_avx2, copies_avx512, copies_neon;

#ifdef ISA_NAME
void ISA_NAME(scatter)(const sum_target *to, const tile *at, matrix sums);
#endif

#endif
