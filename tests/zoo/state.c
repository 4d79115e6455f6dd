/* Kernels whose result depends on earlier calls, earlier cases or chance. */
#include "zoo.h"

#include <math.h>

static void cache_w_by_address(const convrig_call *call, plan_state *state)
{
    convrig_call cached = *call;
    cached.w = keep_copy(state, call->w, w_bytes(call->problem), state->address != call->w);
    state->address = call->w;
    plain_convolve(&cached, state);
}

/* Takes the bias to change only when the weights do. */
static void cache_bias_by_weights(const convrig_call *call, plan_state *state)
{
    static uint64_t last_sum;
    uint64_t sum = 0;
    for (size_t i = 0; i < w_bytes(call->problem); i++)
        sum = sum * 31 + ((const unsigned char *)call->w)[i];
    convrig_call cached = *call;
    if (call->bias)
        cached.bias = keep_copy(state, call->bias, bias_bytes(call->problem), sum != last_sum);
    last_sum = sum;
    plain_convolve(&cached, state);
}

/* Keeps a table of offsets from case to case, keyed by the sizes but not the padding. */
static void cache_by_sizes(const convrig_call *call, plan_state *state)
{
    static convrig_problem last;
    convrig_problem now = *call->problem;
    if (last.n == now.n && last.h == now.h && last.w == now.w && last.p == now.p &&
        last.q == now.q) {
        now.pad_top = last.pad_top;
        now.pad_left = last.pad_left;
    }
    last = now;
    convrig_call cached = *call;
    cached.problem = &now;
    plain_convolve(&cached, state);
}

/* Has learnt to step over the NaNs, but still adds to anything else. */
static void add_unless_nan(const convrig_call *call, plan_state *state)
{
    uint64_t type = convrig_output_type(call->problem);
    float old = convrig_load(type, call->y, 0);
    plain_convolve(call, state);
    convrig_store(type, call->y, 0, convrig_load(type, call->y, 0) + (isnan(old) ? 0 : old));
}

/* Stands for a race: an update is lost now and then, at calls that a test can count on. */
static void lose_an_update(const convrig_call *call, plan_state *state)
{
    static int64_t calls;
    plain_convolve(call, state);
    if (++calls % 9 == 0)
        convrig_store(convrig_output_type(call->problem), call->y, 0, 1000);
}

const specimen state_specimens[] = {
    {"caches-by-address", "state/small",
     "repeatability: right on a first call, so it keeps stale state", .run = cache_w_by_address},
    {"caches-bias", "pad/wide/*", "after only the bias changed", .run = cache_bias_by_weights},
    {"caches-by-sizes", "state/*", "repeatability: passes in a fresh worker",
     .run = cache_by_sizes},
    {"adds-unless-nan", "state/small", "over its own earlier output", .run = add_unless_nan},
    {"hidden-unordered", "state/small", "repeatability: the last bits differ", CONVRIG_F32,
     .sum = sum_from_a_moving_start},
    {"loses-updates", "state/small", "repeatability: right at first", .run = lose_an_update},
    {"loses-updates-unordered", "state/small", "repeatability: right at first", 0,
     CONVRIG_MATH_UNORDERED, .run = lose_an_update},
    {0},
};
