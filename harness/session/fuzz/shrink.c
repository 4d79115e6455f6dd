#include "session/fuzz/shrink.h"

#include "base/alloc.h"
#include "base/hash_map.h"
#include "base/interrupt.h"
#include "session/fuzz/parameters.h"

/* Tried before the single parameters. Large steps come first, and then the parameters that must
 * move together for a kernel that takes only square or equal sizes. */
static const parameter_set joint_cuts[] = {
    BIT(PARAMETER_COUNT) - 1,
    BIT(TRANSPOSED) - 1,
    BIT(BIAS) - 1,
    BIT(SCALE) | BIT(OUTPUT_ZERO_POINT) | BIT(OUTPUT_TYPE),
    BIT(N) | BIT(GROUPS) | BIT(CHANNELS) | BIT(FILTERS),
    WHOLE_AXIS(0),
    WHOLE_AXIS(1),
    WHOLE_AXIS(2),
    ALL_AXES(D),
    ALL_AXES(T),
    ALL_AXES(STRIDE_D),
    ALL_AXES(DILATION_D),
    ALL_AXES(OUTPUT_PADDING_D),
    DEPTH_PADS | PADS,
    DEPTH_PADS,
    BIT(D) | BIT(T),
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
    conv_problem *best;
    shrink_test *still_fails;
    void *context;
    double deadline;
    hash_map tried;
} search;

static bool out_of_time(const search *self)
{
    return interrupt_requested() || clock_seconds() > self->deadline;
}

static bool try_cut(search *self, parameter_set mask, int64_t amount)
{
    parameters next = parameters_of(self->best);
    for (parameter which = 0; which < PARAMETER_COUNT; which++)
        if (mask & BIT(which))
            next.values[which] = max64(next.values[which] - amount, parameter_least(which));
    conv_problem cut;
    if (out_of_time(self) || !parameters_to_problem(&next, self->best, &cut) ||
        !hash_map_is_new(&self->tried, hash_bytes(0, &cut, sizeof cut)) ||
        !self->still_fails(self->context, &cut))
        return false;
    *self->best = cut;
    return true;
}

static int64_t room_to_cut(const conv_problem *problem, parameter_set mask)
{
    parameters now = parameters_of(problem);
    int64_t room = 0;
    for (parameter which = 0; which < PARAMETER_COUNT; which++)
        if (mask & BIT(which))
            room = max64(room, now.values[which] - parameter_least(which));
    return room;
}

/* Tries the three least values, then cuts by powers of two to keep the remainder in a tile. */
static bool cut_parameters(search *self, parameter_set mask)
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
