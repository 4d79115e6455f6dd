#include "onednn/choose.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { MIN_ROUNDS = 2, MAX_ROUNDS = 25 };
static const double MIN_MULTIPLY_ADDS = 1e5, MAX_ELEMENTS = 5e8;
static const double MAX_MULTIPLY_ADDS_ON_ONE_THREAD = 2e9;
static const double ENOUGH_SECONDS = 0.25, TOO_MANY_SECONDS = 2, HOPELESS = 2;

typedef struct {
    const convrig_problem *problem;
    dnnl_format_tag_t x_layout, y_layout;
    int only;
    bool timed;
} request;

/* The harness plans a case again for other thread counts, and tuning each time would take most of
 * a run. So the last winner is kept. */
static struct {
    convrig_problem problem;
    dnnl_format_tag_t x_layout, y_layout;
    char name[128];
    int tried;
} last_tuned;

static double x_pixels(const convrig_problem *problem)
{
    return (double)problem->n * (double)(problem->d * problem->h * problem->w);
}

static double y_pixels(const convrig_problem *problem)
{
    return (double)problem->n * (double)(problem->o * problem->p * problem->q);
}

static double weights_of(const convrig_problem *problem)
{
    int64_t terms = problem->c / problem->groups * problem->t * problem->r * problem->s;
    return (double)problem->k * (double)terms;
}

static double multiply_adds(const convrig_problem *problem)
{
    return (problem->needs & CONVRIG_TRANSPOSED ? x_pixels(problem) : y_pixels(problem)) *
           weights_of(problem);
}

static bool fits_a_tryout(const convrig_problem *problem)
{
    double x = x_pixels(problem) * (double)problem->c, y = y_pixels(problem) * (double)problem->k;
    return x + y + weights_of(problem) <= MAX_ELEMENTS;
}

static bool is_worth_tuning(const convrig_problem *problem)
{
    return multiply_adds(problem) >= MIN_MULTIPLY_ADDS && fits_a_tryout(problem);
}

/* Each candidate's minimum time counts, because noise can only make a run slower. A CPU multiplies
 * zeros no faster than other values. */
static int fastest(tryout *trying, convolution *candidates, int count)
{
    double seconds[MAX_CANDIDATES] = {0}, start = omp_get_wtime();
    int best = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        for (int i = 0; i < count; i++) {
            if (round >= MIN_ROUNDS && seconds[i] > HOPELESS * seconds[best])
                continue;
            double taken = tryout_time(trying, &candidates[i]);
            if (*trying->overrun)
                return i;
            seconds[i] = round ? fmin(seconds[i], taken) : taken;
            best = seconds[i] < seconds[best] ? i : best;
        }
        if (omp_get_wtime() - start > (round + 1 < MIN_ROUNDS ? TOO_MANY_SECONDS : ENOUGH_SECONDS))
            break;
    }
    return best;
}

/* The first faulty candidate wins, so that the case fails however the times fall. */
static int faulty_or_fastest(tryout *trying, convolution *candidates, int count, bool timed,
                             choice *made)
{
    for (int i = 0; i < count; i++) {
        made->is_faulty = !tryout_check(trying, &candidates[i]);
        if (made->is_faulty)
            return i;
    }
    int best = timed && count > 1 ? fastest(trying, candidates, count) : 0;
    made->is_faulty = *trying->overrun;
    return best;
}

static int try_candidates(convolution *candidates, int count, bool timed, choice *made)
{
    tryout trying;
    int winner = 0;
    if (tryout_open(&trying, candidates, count)) {
        winner = faulty_or_fastest(&trying, candidates, count, timed, made);
        made->tried = count;
        memcpy(made->overrun, trying.overrun, sizeof made->overrun);
    }
    tryout_close(&trying);
    return winner;
}

/* The im2col and the reference implementations come last in oneDNN's list. */
static bool is_fallback(const char *name)
{
    return strstr(name, "ref") || strstr(name, ":gemm") || strstr(name, "+gemm") ||
           strncmp(name, "gemm", 4) == 0;
}

/* Kernels without VNNI do not sum integers exactly, so they must not win on speed. */
static bool lacks_vnni(const char *name)
{
    return !strstr(name, "vnni") && !strstr(name, "amx") && !strstr(name, "avx10");
}

/* oneDNN 3.13 takes minutes to generate this kernel for integers under a pad of 16. */
static bool is_slow_to_generate(const convrig_problem *problem, const char *name)
{
    enum { MAX_PAD = 6 };
    return has_integers(problem->needs) && strstr(name, "brdgmm_dw") &&
           (problem->pad_left > MAX_PAD || problem->pad_right > MAX_PAD);
}

static bool is_among(const convolution *candidates, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(candidates[i].name, name) == 0)
            return true;
    return false;
}

static dnnl_status_t create_candidates(convolution *candidates, int most, int *count,
                                       const convrig_problem *problem,
                                       dnnl_primitive_desc_t description)
{
    dnnl_status_t status = dnnl_unimplemented;
    do {
        const char *name = convolution_name(description);
        bool worse =
            is_fallback(name) || strstr(name, "sse41") || is_among(candidates, *count, name);
        bool inexact = *count && has_integers(problem->needs) && lacks_vnni(name) &&
                       !lacks_vnni(candidates->name);
        if ((*count && worse) || inexact || is_slow_to_generate(problem, name))
            continue;
        status = convolution_create(&candidates[*count], problem, description);
        if (status == dnnl_success)
            ++*count;
        else
            convolution_destroy(&candidates[*count]);
    } while (*count < most && dnnl_primitive_desc_next_impl(description) == dnnl_success);
    return *count ? dnnl_success : status;
}

static void remember(const choice *made, request asked)
{
    last_tuned.problem = *asked.problem;
    last_tuned.x_layout = asked.x_layout;
    last_tuned.y_layout = asked.y_layout;
    last_tuned.tried = made->tried;
    snprintf(last_tuned.name, sizeof last_tuned.name, "%s", made->winner.name);
}

/* The index of the candidate that won this problem last time, or -1. */
static int earlier_winner(const convolution *candidates, int count, request asked)
{
    /* The struct has padding after alpha, which does not affect the choice. */
    bool same = asked.timed && !asked.only && asked.x_layout == last_tuned.x_layout &&
                asked.y_layout == last_tuned.y_layout &&
                memcmp(asked.problem, &last_tuned.problem, offsetof(convrig_problem, alpha)) == 0;
    for (int i = 0; same && i < count; i++)
        if (strcmp(candidates[i].name, last_tuned.name) == 0)
            return i;
    return -1;
}

static dnnl_status_t choose(choice *made, request asked)
{
    const convrig_problem *problem = asked.problem;
    int only = asked.only;
    *made = (choice){0};
    dnnl_primitive_desc_t description;
    dnnl_status_t status =
        convolution_describe(problem, asked.x_layout, asked.y_layout, &description);
    if (status != dnnl_success)
        return status;
    convolution candidates[MAX_CANDIDATES];
    int count = 0, most = only ? only : is_worth_tuning(problem) ? MAX_CANDIDATES : 1;
    status = create_candidates(candidates, most, &count, problem, description);
    dnnl_primitive_desc_destroy(description);
    if (status != dnnl_success)
        return status;

    int earlier = earlier_winner(candidates, count, asked);
    int winner = earlier >= 0 ? earlier : only ? only - 1 : 0;
    if (winner < count && fits_a_tryout(problem))
        winner += try_candidates(candidates + winner, earlier >= 0 ? 1 : count - winner,
                                 asked.timed, made);
    made->tried = earlier >= 0 ? last_tuned.tried : made->tried;
    for (int i = 0; i < count; i++)
        if (i != winner)
            convolution_destroy(&candidates[i]);
    if (winner >= count)
        return dnnl_last_impl_reached;
    made->winner = candidates[winner];
    if (asked.timed && !only && !made->is_faulty)
        remember(made, asked);
    return dnnl_success;
}

/* In backward weights the threads' parts of the scratchpad lie side by side, with their barriers.
 * An overrun that misses the guard there is a race or a hang. On one thread it reaches the guard.
 */
static bool overruns_on_one_thread(choice *made, request asked)
{
    int threads = omp_get_max_threads();
    if (threads == 1 || !(asked.problem->needs & CONVRIG_BACKWARD_WEIGHTS) ||
        multiply_adds(asked.problem) > MAX_MULTIPLY_ADDS_ON_ONE_THREAD)
        return false;
    asked.timed = false;
    omp_set_num_threads(1);
    choose(made, asked);
    omp_set_num_threads(threads);
    size_t used = strlen(made->overrun);
    if (used)
        snprintf(made->overrun + used, sizeof made->overrun - used, ", on one thread");
    else
        convolution_destroy(&made->winner);
    return used;
}

dnnl_status_t convolution_choose(choice *made, const convrig_problem *problem,
                                 dnnl_format_tag_t x_layout, dnnl_format_tag_t y_layout, int only)
{
    request asked = {problem, x_layout, y_layout, only, .timed = true};
    return overruns_on_one_thread(made, asked) ? dnnl_success : choose(made, asked);
}
