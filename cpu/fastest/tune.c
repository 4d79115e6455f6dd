#include "fastest/tune.h"

#include "common/memory.h"
#include "common/mirror.h"
#include "common/numbers.h"
#include "common/sizes.h"

#include <convrig/half.h>

#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { MIN_ROUNDS = 3, MAX_ROUNDS = 40 };
/* The limits keep one call, and the touching of fresh memory, to about a tenth of a second. */
static const double MIN_MULTIPLY_ADDS = 1e6, MAX_MULTIPLY_ADDS_A_THREAD = 2e9;
static const double MAX_TENSOR_BYTES = 0x1p27, MAX_WEIGHTS = 0x1p23;
static const double ENOUGH_SECONDS = 0.25, TOO_MANY_SECONDS = 0.45, LONG_CALL_SECONDS = 0.03;
/* A later candidate must gain this much, so that noise seldom changes the choice. */
static const double WORTHWHILE = 1.015, HOPELESS = 1.25, HOPELESS_METHOD = 1.6;

typedef struct {
    candidate which;
    convrig_plan plan;
    double seconds; /* the least, since noise can only make a call slower */
} timed_candidate;

typedef struct {
    convrig_call call;
    isa set;
    int count;
    size_t workspace_bytes;
    double start, best;
    timed_candidate all[MAX_CANDIDATES];
} tuning;

static double weights_of(const convrig_problem *problem)
{
    int64_t terms = problem->c / problem->groups * problem->t * problem->r * problem->s;
    return (double)problem->k * (double)terms;
}

static double multiply_adds(const convrig_problem *problem)
{
    const convrig_problem plain = plain_problem(problem);
    return (double)plain.n * (double)(plain.o * plain.p * plain.q) * weights_of(problem);
}

/* The others are packed, and what packing would give is zeros too. */
static int64_t dw_bytes(const convrig_problem *problem)
{
    const convrig_problem of = plain_problem(problem);
    if (!(of.needs & CONVRIG_BACKWARD_WEIGHTS))
        return 0;
    return of.t * of.r * of.s * round_up(of.k, CONVRIG_C0) *
           pixel_bytes_of(&of, CONVRIG_BACKWARD_WEIGHTS, of.c / of.groups);
}

static bool is_too_large(const convrig_problem *problem, int threads)
{
    return multiply_adds(problem) > MAX_MULTIPLY_ADDS_A_THREAD * threads ||
           (double)(x_bytes(problem) + y_bytes(problem)) > MAX_TENSOR_BYTES;
}

static double seconds_spent(const tuning *self)
{
    return omp_get_wtime() - self->start;
}

/* A first call brings its weights into the caches, unless it is too slow to repeat. */
static void time_once(tuning *self, timed_candidate *of)
{
    double seconds = 0;
    for (int i = 0; i < 2 && seconds < LONG_CALL_SECONDS; i++) {
        double before = omp_get_wtime();
        method_run(&self->call, &of->plan);
        seconds = omp_get_wtime() - before;
    }
    of->seconds = fmin(of->seconds, seconds);
    self->best = fmin(self->best, seconds);
}

/* Takes over the plan, and times it. */
static void add_candidate(tuning *self, candidate which, convrig_plan plan)
{
    if (!self->call.workspace || plan.workspace_bytes > self->workspace_bytes) {
        void *larger = allocate_packed(plan.workspace_bytes);
        if (!larger) {
            method_release(&plan);
            return;
        }
        free(self->call.workspace);
        self->call.workspace = larger;
        self->workspace_bytes = plan.workspace_bytes;
    }
    self->all[self->count] = (timed_candidate){which, plan, INFINITY};
    time_once(self, &self->all[self->count++]);
}

/* Every method is timed, however long that takes, so a slow one cannot win by using up the time. */
static void add_each_method(tuning *self)
{
    convrig_plan plan;
    for (candidate at = BEFORE_FIRST_CANDIDATE;
         candidate_next(&at, &self->call, self->set, &plan) == CONVRIG_OK;
         at.variant = candidate_variants(at) - 1)
        add_candidate(self, at, plan);
}

/* The methods take turns, for the same reason. */
static void add_other_variants(tuning *self)
{
    const timed_candidate *const end = self->all + self->count;
    for (int further = 1; further < MAX_CANDIDATES; further++)
        for (const timed_candidate *first = self->all; first < end; first++) {
            const candidate other = {first->which.method, first->which.variant + further};
            convrig_plan plan;
            if (self->count < MAX_CANDIDATES && other.variant < candidate_variants(other) &&
                first->seconds < HOPELESS_METHOD * self->best &&
                seconds_spent(self) < TOO_MANY_SECONDS &&
                candidate_prepare(other, &self->call, self->set, &plan) == CONVRIG_OK)
                add_candidate(self, other, plan);
        }
}

static void time_rounds(tuning *self)
{
    for (int round = 1, left = self->count; round < MAX_ROUNDS && left > 1; round++) {
        left = 0;
        for (timed_candidate *each = self->all; each < self->all + self->count; each++) {
            if (seconds_spent(self) > (round < MIN_ROUNDS ? TOO_MANY_SECONDS : ENOUGH_SECONDS))
                return;
            if (round < MIN_ROUNDS || each->seconds < HOPELESS * self->best) {
                time_once(self, each);
                left++;
            }
        }
    }
}

/* A CPU multiplies zeros no faster than other values. */
static void time_on_zeros(tuning *self)
{
    convrig_call *call = &self->call;
    bool has_residual = call->problem->needs & CONVRIG_RESIDUAL;
    call->x = allocate_packed((size_t)x_bytes(call->problem));
    call->w = allocate_packed((size_t)dw_bytes(call->problem));
    call->y = allocate_packed((size_t)y_bytes(call->problem));
    call->residual = has_residual ? allocate_packed((size_t)y_bytes(call->problem)) : NULL;
    call->workspace = NULL;
    if (call->x && call->w && call->y && (call->residual || !has_residual)) {
        add_each_method(self);
        add_other_variants(self);
        time_rounds(self);
    }
    free(call->x);
    free(call->w);
    free(call->y);
    free(call->residual);
    free(call->workspace);
}

bool tune(const convrig_call *call, isa set, candidate *fastest)
{
    /* A large case is timed on part of its batch. */
    convrig_problem part = *call->problem;
    while (part.n > 1 && is_too_large(&part, call->threads))
        part.n /= 2;
    if (multiply_adds(&part) < MIN_MULTIPLY_ADDS || is_too_large(&part, call->threads) ||
        weights_of(&part) > MAX_WEIGHTS)
        return false;
    tuning self = {.call = *call, .set = set, .start = omp_get_wtime(), .best = INFINITY};
    self.call.problem = &part;
    time_on_zeros(&self);

    double best = INFINITY;
    for (timed_candidate *each = self.all; each < self.all + self.count; each++) {
        if (each->seconds * WORTHWHILE < best) {
            best = each->seconds;
            *fastest = each->which;
        }
        method_release(&each->plan);
    }
    return self.count > 0;
}
