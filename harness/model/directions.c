#include "model/directions.h"

const named_value direction_names[] = {
    {"forward", CONVRIG_FORWARD,
     &(const direction_roles){TENSOR_X,
                              TENSOR_W,
                              TENSOR_Y,
                              DIM_CHANNELS,
                              DIM_FILTERS,
                              {"x", "w", "bias", "y", "scale", "residual"}}},
    {"backward_data", CONVRIG_BACKWARD_DATA,
     &(const direction_roles){TENSOR_Y,
                              TENSOR_W,
                              TENSOR_X,
                              DIM_FILTERS,
                              DIM_CHANNELS,
                              {"dx", "w", "bias", "dy", "scale", "residual"}}},
    {"backward_weights", CONVRIG_BACKWARD_WEIGHTS,
     &(const direction_roles){TENSOR_X,
                              TENSOR_Y,
                              TENSOR_W,
                              DIM_IMAGES,
                              DIM_FILTERS,
                              {"x", "dw", "bias", "dy", "scale", "residual"}}},
    {NULL},
};

const direction_roles transposed_backward_weights = {
    TENSOR_Y,   TENSOR_X,     TENSOR_W,
    DIM_IMAGES, DIM_CHANNELS, {"x", "dw", "bias", "dy", "scale", "residual"}};
