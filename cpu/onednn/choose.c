#include "onednn/choose.h"

#include "common/memory.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CANDIDATES = 6, MIN_ROUNDS = 2, MAX_ROUNDS = 25 };
static const double MIN_MULTIPLY_ADDS = 1e5, MAX_ELEMENTS = 5e8;
static const double ENOUGH_SECONDS = 0.25, TOO_MANY_SECONDS = 2, HOPELESS = 2;

static bool is_worth_tuning(const convrig_problem *problem)
{
    double x = (double)problem->n * (double)(problem->c * problem->h * problem->w);
    double y = (double)problem->n * (double)(problem->k * problem->p * problem->q);
    int64_t terms = problem->c / problem->groups * problem->r * problem->s;
    return y * (double)terms >= MIN_MULTIPLY_ADDS &&
           x + y + (double)(problem->k * terms) <= MAX_ELEMENTS;
}

/* Each candidate's minimum time counts, because noise can only make a run slower. */
static int time_candidates(const convolution *candidates, int count, const convrig_call *call)
{
    double seconds[MAX_CANDIDATES] = {0}, start = omp_get_wtime();
    int best = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        for (int i = 0; i < count; i++) {
            if (round >= MIN_ROUNDS && seconds[i] > HOPELESS * seconds[best])
                continue;
            double before = omp_get_wtime();
            bool ran = convolution_run(&candidates[i], call) == dnnl_success;
            double taken = ran ? omp_get_wtime() - before : INFINITY;
            seconds[i] = round ? fmin(seconds[i], taken) : taken;
            best = seconds[i] < seconds[best] ? i : best;
        }
        if (omp_get_wtime() - start > (round + 1 < MIN_ROUNDS ? TOO_MANY_SECONDS : ENOUGH_SECONDS))
            break;
    }
    return best;
}

/* Times the candidates on zeros. A CPU multiplies those no faster than other values. */
static int fastest(const convolution *candidates, int count, const convrig_problem *problem)
{
    size_t scratchpad = 0;
    for (int i = 0; i < count; i++)
        if (candidates[i].scratchpad_bytes > scratchpad)
            scratchpad = candidates[i].scratchpad_bytes;
    convrig_call call = {.x = allocate_packed(candidates->x_bytes),
                         .w = allocate_packed(candidates->w_bytes),
                         .bias = allocate_packed((size_t)problem->k * sizeof(float)),
                         .y = allocate_packed(candidates->y_bytes),
                         .workspace = allocate_packed(scratchpad)};
    bool ready = call.x && call.w && call.bias && call.y && call.workspace;
    int best = ready ? time_candidates(candidates, count, &call) : 0;
    free(call.x);
    free(call.w);
    free(call.bias);
    free(call.y);
    free(call.workspace);
    return best;
}

/* The im2col and the reference implementations come last in oneDNN's list. */
static bool is_fallback(const char *name)
{
    return strstr(name, "ref") || strstr(name, ":gemm") || strncmp(name, "gemm", 4) == 0;
}

static bool is_among(const convolution *candidates, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(candidates[i].name, name) == 0)
            return true;
    return false;
}

dnnl_status_t convolution_choose(convolution *chosen, const convrig_problem *problem,
                                 dnnl_format_tag_t x_layout, dnnl_format_tag_t y_layout, bool tune,
                                 int *tried)
{
    dnnl_primitive_desc_t description;
    dnnl_status_t status = convolution_describe(problem, x_layout, y_layout, &description);
    if (status != dnnl_success)
        return status;
    convolution candidates[MAX_CANDIDATES];
    int count = 0, most = tune && is_worth_tuning(problem) ? MAX_CANDIDATES : 1;
    do {
        const char *name = convolution_name(description);
        bool worse =
            is_fallback(name) || strstr(name, "sse41") || is_among(candidates, count, name);
        if (count && worse)
            continue;
        status = convolution_create(&candidates[count], problem, description);
        if (status == dnnl_success)
            count++;
        else
            convolution_destroy(&candidates[count]);
    } while (count < most && dnnl_primitive_desc_next_impl(description) == dnnl_success);
    dnnl_primitive_desc_destroy(description);
    if (!count)
        return status;

    int best = count > 1 ? fastest(candidates, count, problem) : 0;
    for (int i = 0; i < count; i++)
        if (i != best)
            convolution_destroy(&candidates[i]);
    *chosen = candidates[best];
    *tried = count;
    return dnnl_success;
}
