#include "session/fuzz/shrink.h"

#include "base/alloc.h"
#include "base/hash_map.h"
#include "base/interrupt.h"
#include "base/numbers.h"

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
    KNOB_COUNT
} knob;

#define BIT(which) (1u << (which))
#define PADS (BIT(TOP) | BIT(BOTTOM) | BIT(LEFT) | BIT(RIGHT))

/* Tried before the single knobs. Large steps come first, and then the knobs that must move
 * together for a kernel that takes only square or equal sizes. */
static const unsigned joint_cuts[] = {
    BIT(KNOB_COUNT) - 1,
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
    int64_t values[KNOB_COUNT];
} knobs;

typedef struct {
    conv_problem *best;
    shrink_test *still_fails;
    void *context;
    double deadline;
    hash_map tried;
} search;

static knobs knobs_of(const conv_problem *p)
{
    const conv_axis *h = &p->height, *w = &p->width;
    return (knobs){{p->n, p->groups, p->c / p->groups, p->k / p->groups, h->input, w->input,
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

static int64_t least(knob which)
{
    return which < TOP;
}

static bool out_of_time(const search *job)
{
    return interrupt_requested() || clock_seconds() > job->deadline;
}

static bool try_cut(search *job, unsigned mask, int64_t amount)
{
    knobs next = knobs_of(job->best);
    for (knob which = 0; which < KNOB_COUNT; which++)
        if (mask & BIT(which))
            next.values[which] = max64(next.values[which] - amount, least(which));
    conv_problem cut;
    if (out_of_time(job) || !problem_of(next.values, job->best, &cut) ||
        !hash_map_is_new(&job->tried, hash_bytes(0, &cut, sizeof cut)) ||
        !job->still_fails(job->context, &cut))
        return false;
    *job->best = cut;
    return true;
}

static int64_t room_to_cut(const conv_problem *problem, unsigned mask)
{
    knobs now = knobs_of(problem);
    int64_t room = 0;
    for (knob which = 0; which < KNOB_COUNT; which++)
        if (mask & BIT(which))
            room = max64(room, now.values[which] - least(which));
    return room;
}

/* All the way, then nearly, then by powers of two, which keep a size's remainder in a tile. */
static bool cut_knobs(search *job, unsigned mask)
{
    int64_t room = room_to_cut(job->best, mask);
    for (int64_t kept = 0; kept < min64(room, 3); kept++)
        if (try_cut(job, mask, room - kept))
            return true;
    bool cut = false;
    for (int64_t amount = INT64_C(1) << 62; amount > 0; amount /= 2)
        cut |= amount < room_to_cut(job->best, mask) && try_cut(job, mask, amount);
    return cut;
}

bool shrink(conv_problem *problem, shrink_test *still_fails, void *context, double seconds)
{
    search job = {problem, still_fails, context, clock_seconds() + seconds};
    for (bool cut = true; cut && !out_of_time(&job);) {
        cut = false;
        for (size_t i = 0; i < COUNT_OF(joint_cuts); i++)
            cut |= cut_knobs(&job, joint_cuts[i]);
        for (knob which = 0; which < KNOB_COUNT; which++)
            cut |= cut_knobs(&job, BIT(which));
    }
    hash_map_free(&job.tried);
    return !out_of_time(&job);
}
