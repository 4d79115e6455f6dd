#include "session/fuzz/schedule.h"

#include "session/fuzz/effort.h"
#include "session/fuzz/generate.h"
#include "session/fuzz/layers.h"
#include "session/fuzz/mutate.h"
#include "session/fuzz/settings.h"

#include <stdlib.h>

enum { FIRST_GENERATED = 32, MOST_FRUITLESS = 10000, MOST_PROBES_A_CASE = 16 };
static const double LEAST_SIZE = 1 << 18, MOST_SIZE = 1 << 26, SIZE_WORTH_A_PROBE = 1 << 15;
static const double shares[SOURCE_COUNT] = {[FROM_GENERATOR] = 1,
                                            [FROM_LAYERS] = 2,
                                            [FROM_MUTATION] = 1,
                                            [FROM_SOLVER] = 4,
                                            [FROM_WAITING] = 1};
static const double ROOM_TO_GROW = 1 << 20;
/* Far more than it costs, so that a source whose shapes are refused gives way to the others. */
static const double CHARGE_FOR_NOTHING = 5e4;

schedule schedule_create(explorer *knowledge, uint64_t allowed)
{
    size_t count = knowledge->work->backends.count;
    uint64_t seed = (uint64_t)knowledge->work->given->seed;
    schedule self = {
        knowledge, alloc_zeroed(count, sizeof(solver)), allowed, {hash_text(seed, "schedule")}};
    for (size_t i = 0; i < count; i++)
        self.solvers[i] = (solver){knowledge, i, {hash_text(seed, "solver")}};
    return self;
}

void schedule_free(schedule *self)
{
    for (size_t i = 0; i < self->explorer->work->backends.count; i++)
        solver_free(&self->solvers[i]);
    free(self->solvers);
    hash_map_free(&self->verified);
}

static bool one_in(schedule *self, int64_t chances)
{
    return random_between(&self->random, 1, chances) == 1;
}

static bool has_corpus(const schedule *self)
{
    return self->explorer->corpus.features.count > 0;
}

/* A size twice as large is drawn half as often, so each gets the same time. */
static double draw_size(schedule *self)
{
    double size = LEAST_SIZE * (1 << 20) / (double)random_between(&self->random, 1, 1 << 20);
    /* A backend that has refused everything may take only large layers. */
    if (!has_corpus(self) && self->fruitless > MOST_FRUITLESS / 2)
        return MOST_SIZE;
    double allowed = explorer_effort_allowed(self->explorer);
    return fmin(fmin(size, MOST_SIZE),
                explorer_is_tracing(self->explorer) ? allowed / 12 : allowed);
}

static conv_problem draw_small(schedule *self)
{
    return fuzz_problem(self->random.key, random_between(&self->random, 0, INT32_MAX),
                        self->allowed);
}

static conv_problem draw_layer(schedule *self)
{
    conv_problem like = draw_small(self);
    return fuzz_layer(&self->random, &like, self->allowed & CONVRIG_GROUPS);
}

static conv_problem draw_fitted_layer(schedule *self)
{
    conv_problem layer = draw_layer(self);
    if (one_in(self, 3)) {
        conv_problem donor = draw_small(self);
        layer = mutate(&self->random, &layer, &donor);
    }
    return mutate_to_fit(&self->random, &layer, draw_size(self));
}

static conv_problem draw_mutant(schedule *self)
{
    conv_problem parent = corpus_pick(&self->explorer->corpus);
    conv_problem donor = one_in(self, 3)   ? corpus_pick(&self->explorer->corpus)
                         : one_in(self, 2) ? draw_layer(self)
                                           : draw_small(self);
    conv_problem child = mutate(&self->random, &parent, &donor);
    /* It has room to grow even if the backend takes no small shape. */
    double size = effort_size(&parent), room = fmax(size / 4, fmin(3 * size, ROOM_TO_GROW));
    return mutate_to_fit(&self->random, &child, fmax(draw_size(self), size + room));
}

static conv_problem draw(schedule *self)
{
    if (self->source == FROM_GENERATOR)
        return fuzz_problem((uint64_t)self->explorer->work->given->seed, self->generated++,
                            self->allowed);
    return self->source == FROM_LAYERS ? draw_fitted_layer(self) : draw_mutant(self);
}

/* The backends take turns. */
static solver *next_solver(const schedule *self)
{
    size_t count = self->explorer->work->backends.count;
    for (size_t i = 0; i < count; i++)
        if (solver_has_goal(&self->solvers[((size_t)self->attempts + i) % count]))
            return &self->solvers[((size_t)self->attempts + i) % count];
    return NULL;
}

static bool is_ready(const schedule *self, shape_source source)
{
    return source == FROM_MUTATION  ? has_corpus(self)
           : source == FROM_SOLVER  ? next_solver(self) != NULL
           : source == FROM_WAITING ? self->explorer->waiting_count > 0
                                    : true;
}

static shape_source choose_source(const schedule *self)
{
    const waiting_case *urgent = explorer_peek(self->explorer);
    if (urgent && urgent->failed)
        return FROM_WAITING;
    shape_source best = FROM_GENERATOR;
    for (shape_source each = best; each < SOURCE_COUNT && self->generated >= FIRST_GENERATED;
         each++)
        if (self->spent[each] < self->spent[best] && is_ready(self, each))
            best = each;
    return best;
}

/* A traced kernel is slow, so most drawn shapes get a probe only, and the larger the more so. */
static bool probe_is_enough(schedule *self, const conv_problem *shape)
{
    bool taken = false, all_traced = true;
    for (size_t i = 0; i < self->explorer->work->backends.count; i++) {
        observation seen = {0};
        if (explorer_can_probe(self->explorer, i))
            taken |= explorer_probe(self->explorer, i, shape, &seen);
        else
            all_traced = false;
        observation_free(&seen);
    }
    if (!taken)
        return all_traced;
    int64_t chances = 2 + (int64_t)(effort_size(shape) / SIZE_WORTH_A_PROBE);
    return !one_in(self, min64(chances, MOST_PROBES_A_CASE));
}

/* False if the source gave no case this time. */
static bool try_source(schedule *self, waiting_case *next)
{
    explorer *known = self->explorer;
    if (self->source == FROM_SOLVER) {
        solver_attempt(next_solver(self));
        self->attempts++;
        return false;
    }
    bool drawn = self->source != FROM_WAITING;
    *next = drawn ? (waiting_case){draw(self)} : explorer_take(known);
    if (drawn && !settings_apply(known->work->given->overrides.settings, &next->shape, &(error){0}))
        return false;
    const conv_problem *shape = &next->shape;
    uint64_t key = hash_bytes(0, shape, sizeof *shape);
    if (!next->failed &&
        (hash_map_find(&self->verified, key) != KEY_ABSENT ||
         problem_needs(shape) & ~self->allowed || !effort_is_reasonable(shape) ||
         !explorer_has_time(known, effort_of_case(shape, explorer_is_tracing(known))) ||
         (drawn && probe_is_enough(self, shape)) ||
         hash_map_find(&known->failed_shapes, key) != KEY_ABSENT))
        return false;
    hash_map_add(&self->verified, key);
    return true;
}

void schedule_record(schedule *self, bool ran)
{
    double effort = fmax(self->explorer->effort - self->effort_before, CHARGE_FOR_NOTHING);
    self->spent[self->source] += effort / shares[self->source];
    self->fruitless = ran ? 0 : self->fruitless + 1;
}

bool schedule_is_exhausted(const schedule *self)
{
    return self->fruitless >= MOST_FRUITLESS;
}

bool schedule_next(schedule *self, waiting_case *next)
{
    while (!schedule_is_exhausted(self) && explorer_has_time(self->explorer, 0)) {
        self->source = choose_source(self);
        self->effort_before = self->explorer->effort;
        if (try_source(self, next))
            return true;
        schedule_record(self, false);
    }
    return false;
}
