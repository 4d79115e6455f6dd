#include "direct/phases.h"

#include "common/mirror.h"
#include "direct/fold.h"

static int64_t folded_phases(const convrig_problem *layer, int64_t fold)
{
    return fold > 1 && layer->needs & CONVRIG_TRANSPOSED ? layer->stride_w : 1;
}

int64_t phase_count(const convrig_problem *layer, int64_t fold)
{
    const convrig_problem plain = plain_problem(layer);
    return pass_count(&plain) / folded_phases(layer, fold);
}

pass phase_at(const convrig_problem *layer, int64_t fold, int64_t index)
{
    const convrig_problem plain = plain_problem(layer);
    pass made = pass_at(&plain, index * folded_phases(layer, fold));
    if (fold > 1)
        made.across = folded_width(layer, fold);
    return made;
}

static int64_t trailing_pad(const pass_axis *of)
{
    return of->origin + (of->outputs - 1) * of->stride + (of->taps - 1) * of->dilation + 1 -
           of->inputs;
}

/* Outputs that no tap reaches still get the bias and the activation. So they are given the least
 * filter that there is, and it is placed where it sees only padding. */
static pass unreached(pass phase)
{
    phase.channels = phase.groups;
    phase.deep.taps = phase.down.taps = phase.across.taps = 1;
    phase.deep.origin = phase.deep.inputs;
    return phase;
}

convrig_problem phase_problem(const convrig_problem *layer, int64_t fold, const pass *phase)
{
    const pass of = pass_taps(phase) ? *phase : unreached(*phase);
    return (convrig_problem){.needs = layer->needs & ~CONVRIG_TRANSPOSED,
                             .zero_point_input = layer->zero_point_input,
                             .n = of.n,
                             .c = of.channels,
                             .k = fold * of.filters,
                             .groups = of.groups,
                             .d = of.deep.inputs,
                             .h = of.down.inputs,
                             .w = of.across.inputs,
                             .t = of.deep.taps,
                             .r = of.down.taps,
                             .s = of.across.taps,
                             .o = of.deep.outputs,
                             .p = of.down.outputs,
                             .q = of.across.outputs,
                             .stride_d = of.deep.stride,
                             .stride_h = of.down.stride,
                             .stride_w = of.across.stride,
                             .dilation_d = of.deep.dilation,
                             .dilation_h = of.down.dilation,
                             .dilation_w = of.across.dilation,
                             .pad_front = -of.deep.origin,
                             .pad_top = -of.down.origin,
                             .pad_left = -of.across.origin,
                             .pad_back = trailing_pad(&of.deep),
                             .pad_bottom = trailing_pad(&of.down),
                             .pad_right = trailing_pad(&of.across)};
}

output_strides phase_outputs(const pass *phase, uint64_t type)
{
    const int64_t lanes = block_lanes(type);
    const pass_axis *deep = &phase->deep, *down = &phase->down, *across = &phase->across;
    int64_t row = across->target_size * lanes, block = down->target_size * row;
    int64_t depth = ceil_div(phase->filters, lanes) * block;
    return (output_strides){.first = deep->first_target * depth + down->first_target * row +
                                     across->first_target * lanes,
                            .batch = deep->target_size * depth,
                            .depth = deep->target_step * depth,
                            .block = block,
                            .row = down->target_step * row,
                            .pixel = across->target_step * lanes};
}
