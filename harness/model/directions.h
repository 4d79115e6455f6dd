/* What each direction does with the tensors. The harness knows directions only by this table. */
#ifndef MODEL_DIRECTIONS_H
#define MODEL_DIRECTIONS_H

#include "model/names.h"

typedef enum {
    TENSOR_X,
    TENSOR_W,
    TENSOR_BIAS,
    TENSOR_Y,
    TENSOR_SCALE,
    TENSOR_RESIDUAL,
    TENSOR_COUNT
} tensor_id;

static inline bool tensor_is_per_channel(tensor_id id)
{
    return id == TENSOR_BIAS || id == TENSOR_SCALE;
}

/* The dimensions of a problem that are not spatial. Filters and channels count within one group.
 * In NCHW order a tensor's planes run over those that it has, with the first outermost, except that
 * transposed weights have channels before filters. */
typedef enum { DIM_IMAGES, DIM_GROUPS, DIM_FILTERS, DIM_CHANNELS, DIM_COUNT } conv_dim;

/* Every direction slides one input, as a filter, over the other. In backward weights that is dy. */
typedef struct {
    tensor_id data, filter, output;
    conv_dim summed;         /* each output sums over this, and over the filter's pixels */
    conv_dim across_filters; /* the filters along this dimension all meet the same data */
    const char *names[TENSOR_COUNT];
} direction_roles;

extern const named_value direction_names[];

/* A transposed convolution slides its filter over y, so for its weights x acts as the filter. */
extern const direction_roles transposed_backward_weights;

#define ALL_DIRECTIONS all_bits(direction_names)

#endif
