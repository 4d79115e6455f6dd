/* A convolution is linear in its data and in its filter. So a weighted sum of outputs, over a run
 * of images and a run of filters, is the convolution of the same weighted sums of the inputs. Those
 * sums make a much smaller problem. */
#ifndef CHECK_CHECKSUM_PROJECTION_H
#define CHECK_CHECKSUM_PROJECTION_H

#include "tensor/tensor.h"

/* A sum that is exact in f32 has 24 bits. Two weights of 10 bits and 2^9 terms bring it to the 53
 * of a double. */
enum { MOST_PROJECTED = 512, LEAST_WEIGHT = 512 };

typedef struct {
    const conv_problem *problem;
    conv_problem projected;
    int64_t runs[DIM_COUNT]; /* how many neighbours are summed; 1 leaves the dimension as it is */
    /* By the position in a run. They are distinct integers, so that no exchange of outputs cancels,
     * and within a factor of two in size, so that no output counts for little. */
    double weights[DIM_COUNT][MOST_PROJECTED];
} projection;

/* The most outputs in one checksum. */
int64_t projection_terms(const conv_problem *problem);
void projection_draw(projection *self, const conv_problem *problem, uint64_t key);
/* Of the weights of one checksum. */
double projection_norm(const projection *self);

/* Sees each block of values before it is summed, and may change them. Returns false to give up. */
typedef bool block_filter(void *context, const pixel_block *block, float *values);

typedef struct {
    tensor_id id;
    const tensor *values;
    block_filter *filter; /* or NULL */
    void *context;
} projection_source;

/* Writes a box of the projected tensor to a dense array in NCHW order. Fails if the filter does. */
bool project_box(const projection *self, const projection_source *source, const box *part,
                 double *plain, int threads);

#endif
