#include "session/fuzz/mutate.h"

#include "base/alloc.h"
#include "session/fuzz/effort.h"
#include "session/fuzz/parameters.h"

enum { MOST_CUTS = 200 };

static parameter_set any_move(random_stream *random, parameter_set in_use)
{
    /* Sizes have more values worth trying than strides and pads do. */
    int last = random_between(random, 0, 2) ? MOVE_COUNT - 1 : W;
    parameter_set move;
    do
        move = parameters_moved_by((int)random_between(random, 0, last));
    while (move & ~in_use);
    return move;
}

static int64_t changed_size(random_stream *random, int64_t size)
{
    int64_t tile = INT64_C(1) << random_between(random, 2, 6);
    switch (random_between(random, 0, 7)) {
    case 0:
        return size + random_between(random, -1, 1);
    case 1:
        return size + random_between(random, -8, 8);
    case 2:
        return size * random_between(random, 2, 4);
    case 3:
        return size / 2;
    case 4: /* it keeps the alignment */
        return size + (size & -size) * random_between(random, -2, 8);
    case 5: /* it keeps the remainder */
        return size + tile * random_between(random, 1, 4);
    case 6:
        return divide_up(size, tile) * tile;
    default:
        return random_between(random, 1, 2 * tile);
    }
}

static void change_number(random_stream *random, parameters *shape, parameter_set in_use)
{
    parameter_set mask = any_move(random, in_use);
    int64_t value = shape->values[parameter_first(mask)];
    parameters_set(shape, mask,
                   mask & SIZES                   ? changed_size(random, value)
                   : random_between(random, 0, 1) ? value + 2 * random_between(random, 0, 1) - 1
                                                  : random_between(random, 0, 3));
}

static void take_numbers(random_stream *random, parameters *shape, parameter_set in_use,
                         const conv_problem *donor)
{
    static const parameter_set related[] = {
        BIT(GROUPS) | BIT(CHANNELS) | BIT(FILTERS),
        BIT(N) | ALL_AXES(D),
        ALL_AXES(T) | DEPTH_PADS | PADS,
        SIZES,
    };
    parameter_set mask = random_between(random, 0, 2)
                             ? any_move(random, in_use)
                             : related[random_between(random, 0, COUNT_OF(related) - 1)];
    parameters given = parameters_of(donor);
    for (parameter which = 0; which < BIAS; which++)
        if (mask & in_use & BIT(which))
            shape->values[which] = given.values[which];
}

conv_problem mutate(random_stream *random, const conv_problem *parent, const conv_problem *donor)
{
    conv_problem retyped = *parent, child;
    if (random_between(random, 0, 3) == 0) {
        retyped.alpha = donor->alpha;
        retyped.zero_point_input = donor->zero_point_input;
        retyped.zero_point_output = donor->zero_point_output;
        problem_set_needs(&retyped, problem_needs(donor));
    }
    parameters shape = parameters_of(&retyped);
    for (int64_t changes = random_between(random, 1, 3); changes > 0; changes--) {
        if (random_between(random, 0, 1))
            change_number(random, &shape, parameters_in_use(parent));
        else
            take_numbers(random, &shape, parameters_in_use(parent), donor);
    }
    return parameters_to_grown_problem(shape, &retyped, &child) ? child : *parent;
}

conv_problem mutate_to_fit(random_stream *random, const conv_problem *problem, double size)
{
    static const parameter_set cuts[] = {BIT(N), BIT(GROUPS), BIT(CHANNELS), BIT(FILTERS),   BIT(H),
                                         BIT(W), ALL_AXES(D), BIT(N),        BIT(D) | BIT(H)};
    static const parameter_set spared[] = {BIT(W),
                                           BIT(W),
                                           BIT(H) | BIT(W),
                                           BIT(N) | BIT(W),
                                           BIT(N) | BIT(CHANNELS),
                                           BIT(GROUPS) | BIT(CHANNELS) | BIT(FILTERS),
                                           BIT(GROUPS) | BIT(CHANNELS) | BIT(W)};
    conv_problem fitted = *problem, smaller;
    parameter_set mask = 0, cut_last = spared[random_between(random, 0, COUNT_OF(spared) - 1)];
    for (int tries = 0; tries < MOST_CUTS && effort_size(&fitted) > size; tries++) {
        if (!mask || random_between(random, 0, 3) == 0)
            mask = cuts[random_between(random, 0, COUNT_OF(cuts) - 1)];
        mask &= tries < MOST_CUTS / 2 ? ~cut_last : SIZES;
        parameters shape = parameters_of(&fitted);
        for (parameter which = 0; which < T; which++)
            if (mask & BIT(which))
                shape.values[which] = divide_up(shape.values[which], 2);
        if (parameters_to_grown_problem(shape, &fitted, &smaller))
            fitted = smaller;
    }
    return fitted;
}
