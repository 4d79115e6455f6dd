#include "direct/fold.h"

#include "common/numbers.h"

int64_t fold_for(const convrig_problem *layer, int lanes)
{
    int64_t phases = layer->needs & CONVRIG_TRANSPOSED ? layer->stride_w : 1;
    int64_t fold = min(lanes / layer->k, layer->q / 2) / phases * phases;
    if (fold < 2 || layer->groups > 1 || layer->dilation_w > 1)
        return 1;
    /* It must save a quarter of the products, to pay for copying the sums to their places. */
    int64_t taps = fold / phases * layer->s;
    return folded_width(layer, fold).taps * 4 <= taps * 3 ? fold : 1;
}

pass_axis folded_width(const convrig_problem *layer, int64_t fold)
{
    int64_t stride = layer->stride_w, pad = layer->pad_left;
    pass_axis made = {.inputs = layer->w,
                      .outputs = ceil_div(layer->q, fold),
                      .taps = layer->s + (fold - 1) * stride,
                      .origin = -pad,
                      .stride = fold * stride,
                      .dilation = 1,
                      .tap_step = 1,
                      .target_step = fold,
                      .target_size = layer->q};
    if (layer->needs & CONVRIG_TRANSPOSED) {
        /* From the first input that reaches the first output, to the last that reaches the last. */
        int64_t reach = layer->s - 1 - pad;
        made.origin = reach < 0 ? ceil_div(-reach, stride) : -(reach / stride);
        made.taps = (fold - 1 + pad) / stride + 1 - made.origin;
        made.stride = fold / stride;
    }
    return made;
}

int64_t unfolded_column(const convrig_problem *layer, const pass_axis *folded, int64_t column,
                        int64_t output)
{
    if (layer->needs & CONVRIG_TRANSPOSED)
        return output + layer->pad_left - (folded->origin + column) * layer->stride_w;
    return column - output * layer->stride_w;
}
