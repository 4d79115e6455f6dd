#include "session/fuzz/solver.h"

#include "session/fuzz/effort.h"
#include "session/fuzz/products.h"
#include "session/fuzz/settings.h"

#include <stdlib.h>

enum { MOST_STEPS = 8, MOST_MOVES = 4, MOST_REPAIRS = 3, MOST_PRODUCTS = 4, MOST_BYTES = 64 << 20 };
enum { SMALL_SIZE = 4000, LONG_STEP = 64, LARGEST_MODULUS = 600, LARGEST_VALUE = 1 << 26 };

typedef struct {
    solver *solver;
    size_t goal;
    const observation *start;
    const comparison *target; /* at the start */
    relation side;            /* whose closest operands it follows */
    double effort_needed;     /* of the cheapest shape that it could not afford */
    int64_t hangs;            /* before it */
} attempt;

static goal *goal_of(const attempt *self)
{
    return &self->solver->explorer->targets[self->solver->backend].goals.items[self->goal];
}

static int64_t draw(const attempt *self, int64_t count)
{
    return random_between(&self->solver->random, 0, count - 1);
}

/* NULL if it is too costly. The shapes next to one that hangs are likely to hang too. */
static const observation *observe(attempt *self, const conv_problem *shape)
{
    solver *own = self->solver;
    uint64_t key = hash_bytes(0, shape, sizeof *shape);
    size_t index = hash_map_find(&own->probed, key);
    if (index != KEY_ABSENT)
        return own->observations[index];
    uint64_t taken = own->explorer->work->backends.items[own->backend].runner->takes;
    if (problem_needs(shape) & ~taken || !effort_is_reasonable(shape) ||
        own->explorer->hangs > self->hangs ||
        !settings_hold(own->explorer->work->given->overrides.settings, shape) ||
        !explorer_has_time(own->explorer, effort_of_probe(shape)))
        return NULL;
    double effort = effort_of_case(shape, true);
    if (effort > explorer_effort_allowed(own->explorer)) {
        self->effort_needed = fmin(self->effort_needed, effort);
        return NULL;
    }
    observation *seen = alloc_zeroed(1, sizeof *seen);
    explorer_probe(own->explorer, own->backend, shape, seen);
    own->observations = alloc_grow(own->observations, own->probed.count, sizeof(observation *));
    own->observations[hash_map_add(&own->probed, key)] = seen;
    own->bytes += sizeof *seen + seen->comparison_count * sizeof(comparison) +
                  seen->block_count * sizeof(uint32_t);
    return seen;
}

static int64_t value_of(const observation *at, parameter_set move)
{
    return parameters_of(&at->shape).values[parameter_first(move)];
}

static const observation *observe_moved(attempt *self, const observation *from, parameter_set move,
                                        int64_t value)
{
    parameters moved = parameters_of(&from->shape);
    parameters_set(&moved, move, value);
    conv_problem shape;
    return value >= parameter_least(parameter_first(move)) && value <= LARGEST_VALUE &&
                   parameters_to_grown_problem(moved, &from->shape, &shape)
               ? observe(self, &shape)
               : NULL;
}

static const comparison *find(const observation *at, const comparison *like)
{
    return at ? observation_find(at, like->site) : NULL;
}

static bool reaches(const observation *at, uint64_t site, uint64_t key)
{
    const comparison *found = at ? observation_find(at, site) : NULL;
    return found && found->key == key;
}

/* Which of the operands at `now` stand for those on `side` at `before`. */
static relation side_now(const comparison *before, relation side, const comparison *now)
{
    bool has_met = now->relations & ~before->relations & BIT(EQUAL);
    if (!has_met && now->relations & BIT(side))
        return side;
    return now->relations & BIT(EQUAL) ? EQUAL : (relation)__builtin_ctz(now->relations);
}

static int64_t gap_at(const comparison *before, relation side, const comparison *now)
{
    relation is = side_now(before, side, now);
    return now->left[is] - now->right[is];
}

/* The longer steps keep a size's alignment, and show an operand that is rounded or divided. */
enum { STEP_COUNT = 3 };

static const observation *observe_step(attempt *self, parameter_set move, int step)
{
    int64_t value = value_of(self->start, move);
    int64_t sizes[STEP_COUNT] = {1, value, divide_up(LONG_STEP, max64(value, 1)) * value};
    int64_t others[STEP_COUNT] = {1, 2, -1};
    return observe_moved(self, self->start, move, value + (move & SIZES ? sizes : others)[step]);
}

/* How the left operand less the right one follows a move from the start, or 0. */
static double slope_of(attempt *self, const comparison *which, relation side, parameter_set move)
{
    int64_t value = value_of(self->start, move);
    bool was_reached = false;
    for (int step = 0; step < STEP_COUNT; step++) {
        const observation *at = observe_step(self, move, step);
        const comparison *now = find(at, which);
        was_reached |= now != NULL;
        int64_t change = now ? gap_at(which, side, now) - gap_at(which, side, which) : 0;
        if (change && value_of(at, move) != value)
            return (double)change / (double)(value_of(at, move) - value);
    }
    /* An earlier condition lets no step through, but an operand may be the number itself. */
    return was_reached ? 0 : (which->left[side] == value) - (which->right[side] == value);
}

static int64_t steps_to_close(int64_t gap, double slope)
{
    double steps = fmax(fmin(-(double)gap / slope, LARGEST_VALUE), -LARGEST_VALUE);
    return (int64_t)copysign(fmax(round(fabs(steps)), 1), steps);
}

/* A condition that held at the start and does not hold at `at`. An equality is the likeliest. */
static const comparison *find_broken(attempt *self, const observation *at)
{
    const comparison *found = NULL;
    int64_t weights = 0;
    for (size_t i = 0; i < self->start->comparison_count; i++) {
        const comparison *each = &self->start->comparisons[i], *now = find(at, each);
        if (each == self->target || !now || now->relations == each->relations ||
            __builtin_popcount(each->relations) != 1 || __builtin_popcount(now->relations) != 1)
            continue;
        int64_t weight = each->relations == BIT(EQUAL) ? 8 : 1;
        weights += weight;
        found = draw(self, weights) < weight ? each : found;
    }
    return found;
}

/* Mends it by any number that it depends on, and last by the one that has just been moved. */
static const observation *mend(attempt *self, const observation *at, const comparison *broken,
                               parameter_set moved)
{
    relation side = (relation)__builtin_ctz(broken->relations);
    int64_t gap = gap_at(broken, side, find(at, broken)) - gap_at(broken, side, broken);
    int first = (int)draw(self, SINGLE_MOVES);
    for (int i = 0; i <= SINGLE_MOVES; i++) {
        parameter_set move = i < SINGLE_MOVES ? BIT((first + i) % SINGLE_MOVES) : moved;
        double slope = i < SINGLE_MOVES && move & moved ? 0 : slope_of(self, broken, side, move);
        const observation *then =
            slope ? observe_moved(self, at, move, value_of(at, move) + steps_to_close(gap, slope))
                  : NULL;
        if (find(then, broken) && find(then, broken)->relations == broken->relations)
            return then;
    }
    return NULL;
}

/* A move may break a condition on the way to the target, as when two sizes must be equal. NULL if
 * the target is no longer reached. */
static const observation *move_to(attempt *self, const observation *from, parameter_set move,
                                  int64_t value)
{
    const observation *at = observe_moved(self, from, move, value);
    for (int i = 0; at && i < MOST_REPAIRS && !reaches(at, self->target->site, self->target->key);
         i++) {
        const comparison *broken = find_broken(self, at);
        const observation *mended = broken ? mend(self, at, broken, move) : NULL;
        at = mended ? mended : at;
    }
    return find(at, self->target) ? at : NULL;
}

static int64_t target_gap(const attempt *self, const observation *at)
{
    return gap_at(self->target, self->side, find(at, self->target));
}

/* Tries both sides of the boundary, and farther out if a condition on the way allows neither. */
static void step_around(attempt *self, const observation *at, parameter_set move, double slope)
{
    int64_t value = value_of(at, move), step = llabs(steps_to_close(1, slope));
    int64_t values[] = {value + step, value - step, 2 * value, value / 2};
    for (size_t i = 0; i < COUNT_OF(values) && (i < 2 || !goal_is_met(goal_of(self))); i++)
        move_to(self, at, move, values[i]);
}

/* The secant method, in whole numbers. */
static void follow(attempt *self, parameter_set move, double slope)
{
    const observation *at = self->start;
    bool with_zero = !self->target->left[self->side] || !self->target->right[self->side];
    for (int step = 0; step < MOST_STEPS && target_gap(self, at); step++) {
        int64_t gap = target_gap(self, at), value = value_of(at, move);
        int64_t next = value + steps_to_close(gap, slope);
        /* A remainder is the number itself until the number passes the modulus. */
        bool jump = next < parameter_least(parameter_first(move));
        if (jump && !(with_zero && move & SIZES && value < LARGEST_MODULUS))
            return;
        const observation *then = move_to(self, at, move, jump ? 4 * value + 17 : next);
        if (!then)
            return;
        int64_t moved = value_of(then, move) - value, change = target_gap(self, then) - gap;
        at = then;
        if (!moved || (llabs(moved) == 1 && (gap < 0) != (gap + change < 0)))
            break;
        if (!jump && (double)change / (double)moved / slope > 0)
            slope = (double)change / (double)moved;
    }
    step_around(self, at, move, slope);
}

static bool is_factor(attempt *self, int factor, bool of_left)
{
    const comparison *before = self->target;
    int64_t value = factor_value(&self->start->shape, factor);
    for (int step = 0; step < STEP_COUNT; step++) {
        const observation *at = observe_step(self, BIT(factor_parameter(factor)), step);
        const comparison *now = find(at, before);
        if (!now || factor_value(&at->shape, factor) == value)
            continue;
        relation is = side_now(before, self->side, now);
        return (of_left ? now->left : now->right)[is] * value ==
               (of_left ? before->left : before->right)[self->side] *
                   factor_value(&at->shape, factor);
    }
    return false;
}

static void solve_product(attempt *self, bool of_left)
{
    int64_t left = self->target->left[self->side], right = self->target->right[self->side];
    unsigned factors = 0;
    for (int factor = 0; left > 0 && right > 0 && factor < FACTOR_COUNT; factor++)
        factors |= is_factor(self, factor, of_left) ? BIT(factor) : 0;
    for (int i = 0; i < MOST_PRODUCTS && !(goal_of(self)->relations & BIT(EQUAL)); i++) {
        conv_problem shape;
        const observation *at =
            product_solve(&self->solver->random, &self->start->shape, factors,
                          of_left ? left : right, of_left ? right : left, &shape)
                ? observe(self, &shape)
                : NULL;
        if (find(at, self->target))
            step_around(self, at, BIT(factor_parameter(31 - __builtin_clz(factors))), 1);
    }
}

/* Small shapes make the probes quick, and leave room for the size that must grow. */
static const observation *find_start(attempt *self)
{
    goal wanted = *goal_of(self);
    const observation *at = observe(self, wanted.attempts % 2 ? &wanted.closest
                                          : wanted.attempts   ? &wanted.recent
                                                              : &wanted.cheapest);
    if (!reaches(at, wanted.site, wanted.key))
        return NULL;
    int first = (int)draw(self, T);
    for (int i = 0; i < T && wanted.attempts % 2 == 0 && effort_size(&at->shape) > SMALL_SIZE;
         i++) {
        parameter_set move = BIT((first + i) % T);
        int64_t value = wanted.attempts % 4 ? 1 + draw(self, 4) : 1;
        const observation *smaller =
            value < value_of(at, move) ? observe_moved(self, at, move, value) : NULL;
        at = reaches(smaller, wanted.site, wanted.key) ? smaller : at;
    }
    return at;
}

static relation choose_side(const attempt *self)
{
    unsigned unequal = self->target->relations & ~BIT(EQUAL);
    if (!unequal)
        return EQUAL;
    return unequal == BIT(LESS) || (unequal != BIT(GREATER) && draw(self, 2)) ? LESS : GREATER;
}

static void solve(attempt *self)
{
    self->target = observation_find(self->start, goal_of(self)->site);
    self->side = choose_side(self);
    solve_product(self, true);
    solve_product(self, false);
    int first = (int)draw(self, SINGLE_MOVES), tried = 0;
    for (int i = 0; i < MOVE_COUNT && tried < MOST_MOVES && !goal_is_met(goal_of(self)); i++) {
        parameter_set move = parameters_moved_by(i < SINGLE_MOVES ? (first + i) % SINGLE_MOVES : i);
        double slope = slope_of(self, self->target, self->side, move);
        if (slope)
            follow(self, move, slope);
        tried += slope != 0;
    }
}

static size_t choose_goal(const solver *self)
{
    return explorer_can_probe(self->explorer, self->backend)
               ? goals_choose(&self->explorer->targets[self->backend].goals,
                              explorer_effort_allowed(self->explorer))
               : KEY_ABSENT;
}

bool solver_has_goal(const solver *self)
{
    return choose_goal(self) != KEY_ABSENT;
}

void solver_attempt(solver *self)
{
    if (self->bytes > MOST_BYTES)
        solver_free(self);
    attempt next = {self, choose_goal(self), .effort_needed = INFINITY,
                    .hangs = self->explorer->hangs};
    double gap = goal_of(&next)->least_gap;
    next.start = find_start(&next);
    if (next.start)
        solve(&next);
    goal *tried = goal_of(&next);
    tried->effort_needed = next.effort_needed;
    /* Some goals take several attempts, each from where the last has ended. */
    tried->attempts += !(tried->attempts % 2 && tried->least_gap < gap * 3 / 4);
}

void solver_free(solver *self)
{
    for (size_t i = 0; i < self->probed.count; i++) {
        observation_free(self->observations[i]);
        free(self->observations[i]);
    }
    free(self->observations);
    hash_map_free(&self->probed);
    self->observations = NULL;
    self->bytes = 0;
}
