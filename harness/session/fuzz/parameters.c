#include "session/fuzz/parameters.h"

#include "base/numbers.h"

unsigned parameters_moved_by(int move)
{
    static const unsigned joint[MOVE_COUNT - SINGLE_MOVES] = {
        BIT(CHANNELS) | BIT(FILTERS),
        BIT(H) | BIT(W),
        BIT(R) | BIT(S),
        BIT(STRIDE_H) | BIT(STRIDE_W),
        BIT(DILATION_H) | BIT(DILATION_W),
        BIT(LEFT) | BIT(RIGHT),
        PADS,
    };
    return move < SINGLE_MOVES ? BIT(move) : joint[move - SINGLE_MOVES];
}

parameters parameters_of(const conv_problem *p)
{
    const conv_axis *h = &p->height, *w = &p->width;
    return (parameters){{p->n, p->groups, p->c / p->groups, p->k / p->groups, h->input, w->input,
                         h->filter, w->filter, h->stride, w->stride, h->dilation, w->dilation,
                         h->pad_before, h->pad_after, w->pad_before, w->pad_after, p->bias,
                         p->activation != 0, p->output_dtype != p->dtype}};
}

int64_t parameter_least(parameter which)
{
    return which < TOP;
}

parameter parameter_first(unsigned mask)
{
    return (parameter)__builtin_ctz(mask);
}

void parameters_set(parameters *self, unsigned mask, int64_t value)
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
        .output_dtype = v[F32_OUTPUT] ? from->output_dtype : from->dtype,
        .activation = v[ACTIVATION] ? from->activation : 0,
        .bias = v[BIAS],
        .n = v[N],
        .groups = v[GROUPS],
        .c = v[GROUPS] * v[CHANNELS],
        .k = v[GROUPS] * v[FILTERS],
        .height = {v[H], v[R], 0, v[STRIDE_H], v[DILATION_H], v[TOP], v[BOTTOM]},
        .width = {v[W], v[S], 0, v[STRIDE_W], v[DILATION_W], v[LEFT], v[RIGHT]},
    };
    return problem_complete(problem, &(problem_part){0}, &(error){0});
}

static int64_t input_for(const parameters *self, int axis, int64_t outputs)
{
    const int64_t *v = self->values;
    return max64((outputs - 1) * v[STRIDE_H + axis] + (v[R + axis] - 1) * v[DILATION_H + axis] + 1 -
                     v[TOP + 2 * axis] - v[BOTTOM + 2 * axis],
                 1);
}

bool parameters_to_grown_problem(parameters self, const conv_problem *from, conv_problem *problem)
{
    for (int axis = 0; axis < SPATIAL_AXES; axis++)
        self.values[H + axis] = max64(self.values[H + axis], input_for(&self, axis, 1));
    return parameters_to_problem(&self, from, problem);
}

void parameters_set_output(parameters *self, int axis, int64_t outputs)
{
    self->values[H + axis] = input_for(self, axis, outputs);
}
