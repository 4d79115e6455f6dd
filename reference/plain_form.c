#include "plain_form.h"

static void exchange(int64_t *a, int64_t *b)
{
    int64_t first = *a;
    *a = *b;
    *b = first;
}

plain_form plain_form_of(const convrig_problem *problem, const reference_inputs *in)
{
    plain_form self = {*problem, *in};
    convrig_problem *p = &self.problem;
    if (!(p->needs & CONVRIG_FORWARD))
        self.in.bias = NULL;
    if (!(p->needs & CONVRIG_TRANSPOSED))
        return self;
    if (!(p->needs & CONVRIG_BACKWARD_WEIGHTS))
        p->needs ^= CONVRIG_FORWARD | CONVRIG_BACKWARD_DATA;
    exchange(&p->c, &p->k);
    exchange(&p->d, &p->o);
    exchange(&p->h, &p->p);
    exchange(&p->w, &p->q);
    self.in.x = in->dy;
    self.in.dy = in->x;
    return self;
}

double plain_form_epilogue(const plain_form *self, int64_t channel, double sum)
{
    sum += self->in.bias ? self->in.bias[channel] : 0;
    return self->problem.needs & CONVRIG_RELU && sum < 0 ? 0 : sum;
}
