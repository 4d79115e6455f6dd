/* cpu: takes every case, and runs whichever of our methods is fastest on it. */
#include "common/memory.h"
#include "common/options.h"
#include "fastest/tune.h"
#include "im2col/im2col.h"

#include <stdio.h>
#include <string.h>

#define CANDIDATE_OPTIONS                                                                          \
    "candidate=1,candidate=2,candidate=3,candidate=4,candidate=5,candidate=6,candidate=7,"         \
    "candidate=8,candidate=9,candidate=10,candidate=11,candidate=12,"                              \
    "candidate=13,candidate=14,candidate=15,candidate=16"

/* The harness plans a case again for other thread counts. Each of those plans should test the
 * candidate that will be timed, so the last winner is kept. */
static struct {
    convrig_problem problem;
    char options[256];
    bool found;
    candidate fastest;
} last_tuned;

static bool find_fastest(const convrig_call *call, isa set, candidate *fastest)
{
    /* The struct has padding after alpha, which does not affect the choice. */
    if (memcmp(call->problem, &last_tuned.problem, offsetof(convrig_problem, alpha)) != 0 ||
        strcmp(call->options, last_tuned.options) != 0) {
        last_tuned.problem = *call->problem;
        snprintf(last_tuned.options, sizeof last_tuned.options, "%s", call->options);
        last_tuned.found = tune(call, set, &last_tuned.fastest);
    }
    *fastest = last_tuned.fastest;
    return last_tuned.found;
}

/* `number` counts from 1. */
static convrig_status prepare_numbered(int number, const convrig_call *call, isa set,
                                       convrig_plan *plan)
{
    candidate at = BEFORE_FIRST_CANDIDATE;
    convrig_status status;
    while ((status = candidate_next(&at, call, set, plan)) == CONVRIG_OK && --number > 0)
        method_release(plan);
    return status == CONVRIG_UNSUPPORTED ? plan_note(plan, status, "the case has fewer candidates")
                                         : status;
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    isa set;
    if (!options_check(call->options,
                       "math=strict,math=any,transform=always,tune=on,tune=off," ISA_OPTIONS
                       "," DOT_PRODUCT_OPTIONS "," CACHE_OPTIONS "," CANDIDATE_OPTIONS,
                       plan))
        return CONVRIG_ERROR;
    if (!isa_choose(call->options, &set, plan))
        return CONVRIG_UNAVAILABLE;
    int number = candidate_asked_for(call->options, MAX_CANDIDATES);
    candidate fastest;
    if (!number && find_fastest(call, set, &fastest) &&
        candidate_prepare(fastest, call, set, plan) == CONVRIG_OK)
        return CONVRIG_OK;
    return prepare_numbered(number, call, set, plan);
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {METHOD_BACKEND, .name = "cpu", .takes = IM2COL_TAKES,
                                            .prepare = prepare};
    return index == 0 ? &backend : NULL;
}
