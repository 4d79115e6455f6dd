#include "session/fuzz/shrink.h"

#include "base/alloc.h"
#include "base/hash_map.h"
#include "base/interrupt.h"

/* Each can be lowered without regard to the others; channels and filters are those of one group. */
typedef enum {
    N,
    GROUPS,
    CHANNELS,
    FILTERS,
    H,
    W,
    R,
    S,
    STRIDE_H,
    STRIDE_W,
    DILATION_H,
    DILATION_W,
    TOP,
    BOTTOM,
    LEFT,
    RIGHT,
    BIAS,
    ACTIVATION,
    F32_OUTPUT,
    PARAMETER_COUNT
} parameter;

#define BIT(which) (1u << (which))
#define PADS (BIT(TOP) | BIT(BOTTOM) | BIT(LEFT) | BIT(RIGHT))

/* Tried before the single parameters. Large steps come first, and then the parameters that must
 * move together for a kernel that takes only square or equal sizes. */
static const unsigned joint_cuts[] = {
    BIT(PARAMETER_COUNT) - 1,
    BIT(N) | BIT(GROUPS) | BIT(CHANNELS) | BIT(FILTERS),
    BIT(H) | BIT(R) | BIT(STRIDE_H) | BIT(DILATION_H) | BIT(TOP) | BIT(BOTTOM),
    BIT(W) | BIT(S) | BIT(STRIDE_W) | BIT(DILATION_W) | BIT(LEFT) | BIT(RIGHT),
    BIT(CHANNELS) | BIT(FILTERS),
    BIT(H) | BIT(W),
    BIT(R) | BIT(S),
    BIT(H) | BIT(R),
    BIT(W) | BIT(S),
    BIT(STRIDE_H) | BIT(STRIDE_W),
    BIT(DILATION_H) | BIT(DILATION_W),
    PADS,
    BIT(TOP) | BIT(BOTTOM),
    BIT(LEFT) | BIT(RIGHT),
};

typedef struct {
    int64_t values[PARAMETER_COUNT];
} parameters;

typedef struct {
    conv_problem *best;
    shrink_test *still_fails;
    void *context;
    double deadline;
    hash_map tried;
} search;

static parameters parameters_of(const conv_problem *p)
{
    const conv_axis *h = &p->height, *w = &p->width;
    return (parameters){{p->n, p->groups, p->c / p->groups, p->k / p->groups, h->input, w->input,
                         h->filter, w->filter, h->stride, w->stride, h->dilation, w->dilation,
                         h->pad_before, h->pad_after, w->pad_before, w->pad_after, p->bias,
                         p->activation != 0, p->output_dtype != p->dtype}};
}

static bool problem_of(const int64_t *v, const conv_problem *from, conv_problem *problem)
{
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

static int64_t least(parameter which)
{
    return which < TOP;
}

static bool out_of_time(const search *self)
{
    return interrupt_requested() || clock_seconds() > self->deadline;
}

static bool try_cut(search *self, unsigned mask, int64_t amount)
{
    parameters next = parameters_of(self->best);
    for (parameter which = 0; which < PARAMETER_COUNT; which++)
        if (mask & BIT(which))
            next.values[which] = max64(next.values[which] - amount, least(which));
    conv_problem cut;
    if (out_of_time(self) || !problem_of(next.values, self->best, &cut) ||
        !hash_map_is_new(&self->tried, hash_bytes(0, &cut, sizeof cut)) ||
        !self->still_fails(self->context, &cut))
        return false;
    *self->best = cut;
    return true;
}

static int64_t room_to_cut(const conv_problem *problem, unsigned mask)
{
    parameters now = parameters_of(problem);
    int64_t room = 0;
    for (parameter which = 0; which < PARAMETER_COUNT; which++)
        if (mask & BIT(which))
            room = max64(room, now.values[which] - least(which));
    return room;
}

/* Tries the three least values, then cuts by powers of two to keep the remainder in a tile. */
static bool cut_parameters(search *self, unsigned mask)
{
    int64_t room = room_to_cut(self->best, mask);
    for (int64_t kept = 0; kept < min64(room, 3); kept++)
        if (try_cut(self, mask, room - kept))
            return true;
    bool cut = false;
    for (int64_t amount = INT64_C(1) << 62; amount > 0; amount /= 2)
        cut |= amount < room_to_cut(self->best, mask) && try_cut(self, mask, amount);
    return cut;
}

bool shrink(conv_problem *problem, shrink_test *still_fails, void *context, double seconds)
{
    search self = {problem, still_fails, context, clock_seconds() + seconds};
    for (bool cut = true; cut && !out_of_time(&self);) {
        cut = false;
        for (size_t i = 0; i < COUNT_OF(joint_cuts); i++)
            cut |= cut_parameters(&self, joint_cuts[i]);
        for (parameter which = 0; which < PARAMETER_COUNT; which++)
            cut |= cut_parameters(&self, BIT(which));
    }
    hash_map_free(&self.tried);
    return !out_of_time(&self);
}
