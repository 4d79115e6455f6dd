/* A tensor of any type and layout, addressed by logical position.
 *
 * Every tensor has five logical axes (see problem_dims). A plane is all the pixels of one outer
 * index and one channel, and a slice is those of them at one depth. In every layout the pixels of a
 * slice lie evenly apart, so code that works on runs of pixels, as floats, serves all layouts and
 * types. */
#ifndef TENSOR_TENSOR_H
#define TENSOR_TENSOR_H

#include "model/roles.h"

#include <convrig/layout.h>

enum { LAYOUT_COUNT = 3, RUN_LENGTH = 256 };

/* With blocks of n = 2^shift lanes, index i lies at i / n * block + i % n * lane. */
typedef struct {
    int64_t block, lane;
    int shift;
} axis_stride;

typedef struct {
    uint64_t type;
    int64_t dims[TENSOR_AXES];
    int64_t padded[2]; /* the first two axes with their pad lanes */
    axis_stride strides[2];
    int64_t slice_stride, pixel_stride;
    int rank; /* of `shape`, the dense array that it is stored as */
    int64_t shape[TENSOR_AXES + 1];
    void *data; /* borrowed */
} tensor;

typedef struct {
    int64_t start[TENSOR_AXES], size[TENSOR_AXES];
} box;

/* Up to RUN_LENGTH consecutive pixels of one slice. `pixel` counts through the plane. */
typedef struct {
    int64_t outer, channel, pixel, length;
    int64_t in_box; /* the first pixel's index in a dense array of the box's size */
    int thread;
} pixel_run;

typedef void run_visitor(void *context, const pixel_run *run);

/* The same pixels in up to 16 channels of one block of lanes. Its values go pixel by pixel, as
 * NC1HWC0 has them, which suits bulk work on tensors whose planes may be tiny. */
typedef struct {
    pixel_run first;
    int64_t channels;
    int64_t box_plane; /* from one channel's `in_box` to the next's */
} pixel_block;

typedef void block_visitor(void *context, const pixel_block *block);

enum { BLOCK_VALUES = RUN_LENGTH * CONVRIG_C0 };

/* For the loops that every element passes through. Without FMA, their results stay the same. */
#ifdef __x86_64__
#define WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDE_VECTORS
#endif

tensor tensor_describe(const conv_problem *problem, tensor_id id, convrig_layout layout);
size_t tensor_bytes(const tensor *t);
int64_t tensor_offset(const tensor *t, int64_t outer, int64_t channel, int64_t pixel);
/* The same from all five indices. */
int64_t tensor_offset_at(const tensor *t, const int64_t at[TENSOR_AXES]);

int64_t tensor_plane_pixels(const tensor *t);

/* The five indices of a pixel. */
void tensor_locate(const tensor *t, int64_t outer, int64_t channel, int64_t pixel,
                   int64_t at[TENSOR_AXES]);

box tensor_whole(const tensor *t);
/* The pad lanes, as two boxes that may be empty. */
void tensor_pad_boxes(const tensor *t, box pads[2]);
int64_t box_planes(const box *part);
int64_t box_plane_pixels(const box *part);
int64_t box_elements(const box *part);

/* Each plane of a box as stretches of consecutive pixels: its rows, or its slices if the rows are
 * whole. */
typedef struct {
    int64_t count, length;
} box_stretches;

box_stretches box_stretches_in(const tensor *t, const box *part);
int64_t box_stretch_start(const tensor *t, const box *part, int64_t index);

/* Visits a box in NC1HWC0 order: image, block of channels, pixels, lane. */
void tensor_visit(const tensor *t, const box *part, int threads, run_visitor *visit, void *context);

void tensor_visit_blocks(const tensor *t, const box *part, int threads, block_visitor *visit,
                         void *context);

/* These two round an s32 that a float cannot hold, and the third does not. */
void tensor_read_run(const tensor *t, const pixel_run *run, float *values);
void tensor_read_block(const tensor *t, const pixel_block *block, float *values);
void tensor_read_run_exactly(const tensor *t, const pixel_run *run, double *values);

/* Rounds to the tensor's type. Integers saturate. */
void tensor_write_block(const tensor *t, const pixel_block *block, const float *values);
/* Copies a box to a dense array in NCHW order. */
void tensor_read_box(const tensor *t, const box *part, double *plain, int threads);

/* Changes whenever any one word does. */
uint64_t tensor_hash(const tensor *t, int threads);

#endif
