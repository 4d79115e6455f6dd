#include "fastest/tune.h"

#include "common/memory.h"
#include "common/mirror.h"
#include "common/numbers.h"
#include "common/sizes.h"

#include <convrig/half.h>

#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { MIN_ROUNDS = 2, MAX_ROUNDS = 40 };
/* The limits keep one call, and the touching of fresh memory, to about a tenth of a second. */
static const double MIN_MULTIPLY_ADDS = 1e6, MAX_MULTIPLY_ADDS_A_THREAD = 2e9;
static const double MAX_TENSOR_BYTES = 0x1p27, MAX_WEIGHTS = 0x1p23;
static const double ENOUGH_SECONDS = 0.15, TOO_MANY_SECONDS = 0.45;
/* A later candidate must gain this much, so that noise seldom changes the choice. */
static const double WORTHWHILE = 1.015, HOPELESS = 1.25;

typedef struct {
    candidate which;
    convrig_plan plan;
    double seconds; /* the least, since noise can only make a call slower */
} timed_candidate;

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

static void time_rounds(timed_candidate *all, int count, const convrig_call *call, double start)
{
    double best = INFINITY;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        int left = 0;
        for (timed_candidate *each = all; each < all + count; each++) {
            double before = omp_get_wtime();
            if (before - start > (round < MIN_ROUNDS ? TOO_MANY_SECONDS : ENOUGH_SECONDS))
                return;
            if (round >= MIN_ROUNDS && each->seconds > HOPELESS * best)
                continue;
            /* The first call brings its weights into the caches, unless that is too slow. */
            for (int i = 0; i < (best < ENOUGH_SECONDS / 50 ? 2 : 1); i++) {
                before = omp_get_wtime();
                method_run(call, &each->plan);
            }
            each->seconds = fmin(each->seconds, omp_get_wtime() - before);
            best = fmin(best, each->seconds);
            left++;
        }
        if (left == 1)
            return;
    }
}

/* A CPU multiplies zeros no faster than other values. */
static bool time_on_zeros(timed_candidate *all, int count, convrig_call call, double start)
{
    size_t workspace_bytes = 0;
    for (int i = 0; i < count; i++)
        if (all[i].plan.workspace_bytes > workspace_bytes)
            workspace_bytes = all[i].plan.workspace_bytes;
    bool has_residual = call.problem->needs & CONVRIG_RESIDUAL;
    call.x = allocate_packed((size_t)x_bytes(call.problem));
    call.w = allocate_packed((size_t)dw_bytes(call.problem));
    call.y = allocate_packed((size_t)y_bytes(call.problem));
    call.residual = has_residual ? allocate_packed((size_t)y_bytes(call.problem)) : NULL;
    call.workspace = allocate_packed(workspace_bytes);
    bool allocated =
        call.x && call.w && call.y && call.workspace && (call.residual || !has_residual);
    if (allocated)
        time_rounds(all, count, &call, start);
    free(call.x);
    free(call.w);
    free(call.y);
    free(call.residual);
    free(call.workspace);
    return allocated;
}

bool tune(const convrig_call *call, isa set, candidate *fastest)
{
    double start = omp_get_wtime();
    /* A large case is timed on part of its batch. */
    convrig_problem part = *call->problem;
    while (part.n > 1 && is_too_large(&part, call->threads))
        part.n /= 2;
    if (multiply_adds(&part) < MIN_MULTIPLY_ADDS || is_too_large(&part, call->threads) ||
        weights_of(&part) > MAX_WEIGHTS)
        return false;
    convrig_call trial = *call;
    trial.problem = &part;

    timed_candidate all[MAX_CANDIDATES];
    int count = 0;
    for (candidate at = BEFORE_FIRST_CANDIDATE;
         count < MAX_CANDIDATES && candidate_next(&at, &trial, set, &all[count].plan) == CONVRIG_OK;
         count++) {
        all[count].which = at;
        all[count].seconds = INFINITY;
    }
    bool timed = count > 1 && time_on_zeros(all, count, trial, start);
    double best = INFINITY;
    for (timed_candidate *each = all; each < all + count; each++) {
        if (each->seconds * WORTHWHILE < best) {
            best = each->seconds;
            *fastest = each->which;
        }
        method_release(&each->plan);
    }
    return timed && best < INFINITY;
}
