#include "session/fuzz/parameters.h"

#include "base/numbers.h"

parameter_set parameters_moved_by(int move)
{
    static const parameter_set joint[MOVE_COUNT - SINGLE_MOVES] = {
        BIT(CHANNELS) | BIT(FILTERS),
        BIT(H) | BIT(W),
        BIT(R) | BIT(S),
        BIT(STRIDE_H) | BIT(STRIDE_W),
        BIT(DILATION_H) | BIT(DILATION_W),
        BIT(LEFT) | BIT(RIGHT),
        PADS,
        ALL_AXES(D),
        ALL_AXES(T),
        ALL_AXES(STRIDE_D),
        ALL_AXES(DILATION_D),
        DEPTH_PADS,
        DEPTH_PADS | PADS,
        BIT(OUTPUT_PADDING_H) | BIT(OUTPUT_PADDING_W),
    };
    return move < SINGLE_MOVES ? BIT(move) : joint[move - SINGLE_MOVES];
}

parameter_set parameters_in_use(const conv_problem *problem)
{
    return (BIT(PARAMETER_COUNT) - 1) & ~(problem_is_3d(problem) ? 0 : WHOLE_AXIS(0)) &
           ~(problem->transposed ? 0 : ALL_AXES(OUTPUT_PADDING_D));
}

parameters parameters_of(const conv_problem *p)
{
    parameters self = {{p->n, p->groups, p->c / p->groups, p->k / p->groups, [BIAS] = p->bias,
                        p->activation != 0, p->scale, p->residual, p->zero_point_input != 0,
                        p->zero_point_output != 0, (problem_needs(p) & OUTPUT_BITS) != 0,
                        p->transposed}};
    for (int i = 0; i < SPATIAL_AXES; i++) {
        const conv_axis *axis = &p->axes[i];
        self.values[D + i] = axis->input;
        self.values[T + i] = axis->filter;
        self.values[STRIDE_D + i] = axis->stride;
        self.values[DILATION_D + i] = axis->dilation;
        self.values[FRONT + 2 * i] = axis->pad_before;
        self.values[BACK + 2 * i] = axis->pad_after;
        self.values[OUTPUT_PADDING_D + i] = axis->output_padding;
    }
    return self;
}

/* The output padding is cut to what the other numbers allow. */
static conv_axis axis_of(const parameters *self, int i)
{
    const int64_t *v = self->values;
    int64_t most = v[TRANSPOSED] ? max64(v[STRIDE_D + i], v[DILATION_D + i]) - 1 : 0;
    return (conv_axis){v[D + i],
                       v[T + i],
                       0,
                       v[STRIDE_D + i],
                       v[DILATION_D + i],
                       v[FRONT + 2 * i],
                       v[BACK + 2 * i],
                       min64(v[OUTPUT_PADDING_D + i], most)};
}

int64_t parameter_least(parameter which)
{
    return which < FRONT;
}

parameter parameter_first(parameter_set mask)
{
    return (parameter)__builtin_ctzll(mask);
}

void parameters_set(parameters *self, parameter_set mask, int64_t value)
{
    for (parameter which = 0; which < PARAMETER_COUNT; which++)
        if (mask & BIT(which))
            self->values[which] = max64(value, parameter_least(which));
}

bool parameters_to_problem(const parameters *self, const conv_problem *from, conv_problem *problem)
{
    const int64_t *v = self->values;
    *problem = (conv_problem){
        .direction = from->direction,
        .dtype = from->dtype,
        .output_dtype = v[OUTPUT_TYPE] ? from->output_dtype : output_type_of(from->dtype),
        .activation = v[ACTIVATION] ? from->activation : 0,
        .bias = v[BIAS],
        .scale = v[SCALE],
        .residual = v[RESIDUAL],
        .alpha = v[ACTIVATION] ? from->alpha : 0,
        .zero_point_input = v[INPUT_ZERO_POINT] ? from->zero_point_input : 0,
        .zero_point_output = v[OUTPUT_ZERO_POINT] ? from->zero_point_output : 0,
        .n = v[N],
        .groups = v[GROUPS],
        .c = v[GROUPS] * v[CHANNELS],
        .k = v[GROUPS] * v[FILTERS],
        .transposed = v[TRANSPOSED],
        .axes = {axis_of(self, 0), axis_of(self, 1), axis_of(self, 2)},
    };
    return problem_is_consistent(problem) &&
           problem_complete(problem, &(problem_part){0}, &(error){0});
}

static int64_t input_for(const parameters *self, int axis, int64_t outputs)
{
    conv_axis along = axis_of(self, axis);
    int64_t excess = axis_reach(&along) - along.pad_before - along.pad_after;
    return max64(self->values[TRANSPOSED]
                     ? divide_up(outputs - excess - along.output_padding, along.stride) + 1
                     : (outputs - 1) * along.stride + excess,
                 1);
}

bool parameters_to_grown_problem(parameters self, const conv_problem *from, conv_problem *problem)
{
    for (int axis = 0; axis < SPATIAL_AXES; axis++)
        self.values[D + axis] = max64(self.values[D + axis], input_for(&self, axis, 1));
    return parameters_to_problem(&self, from, problem);
}

void parameters_set_output(parameters *self, int axis, int64_t outputs)
{
    self->values[D + axis] = input_for(self, axis, outputs);
}
