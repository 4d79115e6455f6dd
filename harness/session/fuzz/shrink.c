#include "session/fuzz/shrink.h"

#include "base/alloc.h"
#include "base/interrupt.h"
#include "base/numbers.h"

#include <stdlib.h>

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
    RELU,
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
    convrig_problem *best;
    shrink_test *still_fails;
    void *context;
    double deadline;
    convrig_problem *tried;
    size_t tried_count;
} search;

static knobs knobs_of(const convrig_problem *p)
{
    return (knobs){{p->n, p->groups, p->c / p->groups, p->k / p->groups, p->h, p->w, p->r, p->s,
                    p->stride_h, p->stride_w, p->dilation_h, p->dilation_w, p->pad_top,
                    p->pad_bottom, p->pad_left, p->pad_right, (p->needs & CONVRIG_BIAS) != 0,
                    (p->needs & CONVRIG_RELU) != 0, (p->needs & CONVRIG_F32_OUTPUT) != 0}};
}

static bool problem_of(const int64_t *v, uint64_t needs, convrig_problem *problem)
{
    *problem = (convrig_problem){
        .needs = (needs & (ALL_DTYPES | ALL_DIRECTIONS)) | v[BIAS] * CONVRIG_BIAS |
                 v[RELU] * CONVRIG_RELU | v[F32_OUTPUT] * CONVRIG_F32_OUTPUT,
        .n = v[N],
        .groups = v[GROUPS],
        .c = v[GROUPS] * v[CHANNELS],
        .k = v[GROUPS] * v[FILTERS],
        .h = v[H],
        .w = v[W],
        .r = v[R],
        .s = v[S],
        .stride_h = v[STRIDE_H],
        .stride_w = v[STRIDE_W],
        .dilation_h = v[DILATION_H],
        .dilation_w = v[DILATION_W],
        .pad_top = v[TOP],
        .pad_bottom = v[BOTTOM],
        .pad_left = v[LEFT],
        .pad_right = v[RIGHT],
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
    convrig_problem candidate;
    if (out_of_time(job) || !problem_of(next.values, job->best->needs, &candidate))
        return false;
    for (size_t i = 0; i < job->tried_count; i++)
        if (memcmp(&job->tried[i], &candidate, sizeof candidate) == 0)
            return false;
    job->tried = alloc_grow(job->tried, job->tried_count, sizeof *job->tried);
    job->tried[job->tried_count++] = candidate;
    if (!job->still_fails(job->context, &candidate))
        return false;
    *job->best = candidate;
    return true;
}

static int64_t room_to_cut(const convrig_problem *problem, unsigned mask)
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

bool shrink(convrig_problem *problem, shrink_test *still_fails, void *context, double seconds)
{
    search job = {problem, still_fails, context, clock_seconds() + seconds, NULL, 0};
    for (bool cut = true; cut && !out_of_time(&job);) {
        cut = false;
        for (size_t i = 0; i < COUNT_OF(joint_cuts); i++)
            cut |= cut_knobs(&job, joint_cuts[i]);
        for (knob which = 0; which < KNOB_COUNT; which++)
            cut |= cut_knobs(&job, BIT(which));
    }
    free(job.tried);
    return !out_of_time(&job);
}
