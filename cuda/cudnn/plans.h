/* The finalised plans that cuDNN offers for a problem, each with the CONVRIG_MATH bits that it must
 * declare. */
#ifndef CUDA_CUDNN_PLANS_H
#define CUDA_CUDNN_PLANS_H

#include "cudnn/graph.h"

typedef struct {
    bool allow_tf32;
    size_t max_plans;
} plan_policy;

typedef struct {
    descriptor plan;
    int64_t engine;
    size_t workspace_bytes;
    uint32_t math;
    uint64_t fused; /* the bits of the epilogue if cuDNN applies it, or 0 if we do */
} cudnn_plan;

/* Starts zeroed. The plans are in the order of cuDNN's own ranking. */
typedef struct {
    descriptor_pool pool;
    cudnn_plan *plans;
    size_t count;
    char last_refusal[200];
} plan_list;

/* Finding no plan is no failure. Free the list whether or not this fails. */
const char *plans_find(plan_list *list, const convrig_problem *problem, plan_policy policy);

const char *plans_free(plan_list *list);

#endif
