/* Partial sums grow like sqrt(L) when the signs of products are random, and like L when they come
 * in stretches. The output cannot show which: an edge filter on a flat image sums to zero through
 * large partial sums. So the signs of neighbours are compared, across planes and along pixels. */
#include "check/bound.h"

#include "base/alloc.h"

#include <stdlib.h>

enum { ACROSS_PLANES, ALONG_PIXELS, PAIRINGS };

typedef struct {
    double agreement[PAIRINGS], weight[PAIRINGS];
} pair_sums;

typedef struct {
    const tensor *values;
    bool sums_outer; /* the sum runs over its first axis, and not its second */
    pair_sums *sums; /* for each index of the other */
} scan;

static void add_pair(pair_sums *sums, int pairing, double a, double b)
{
    sums->agreement[pairing] += a * b;
    sums->weight[pairing] += fabs(a * b);
}

static void scan_run(void *context, const pixel_run *run)
{
    const scan *self = context;
    pair_sums *sums = &self->sums[self->sums_outer ? run->channel : run->outer];
    pixel_run before = *run;
    int64_t *plane = self->sums_outer ? &before.outer : &before.channel;
    bool has_neighbour = *plane > 0;
    *plane -= has_neighbour;
    float values[RUN_LENGTH], neighbours[RUN_LENGTH];
    tensor_read_run(self->values, run, values);
    tensor_read_run(self->values, &before, neighbours);
    for (int64_t i = 0; i < run->length; i++) {
        if (has_neighbour)
            add_pair(sums, ACROSS_PLANES, values[i], neighbours[i]);
        if (i > 0)
            add_pair(sums, ALONG_PIXELS, values[i], values[i - 1]);
    }
}

/* The largest among the images, or the filters. */
static void measure(const tensor *values, bool sums_outer, double coherence[PAIRINGS])
{
    int64_t count = values->dims[sums_outer];
    scan self = {values, sums_outer, alloc_zeroed((size_t)count, sizeof(pair_sums))};
    box whole = tensor_whole(values);
    tensor_visit(values, &whole, 1, scan_run, &self);
    for (int pairing = 0; pairing < PAIRINGS; pairing++) {
        coherence[pairing] = 0;
        for (const pair_sums *each = self.sums; each < self.sums + count; each++)
            if (each->weight[pairing] > 0)
                coherence[pairing] = fmax(coherence[pairing],
                                          fabs(each->agreement[pairing]) / each->weight[pairing]);
    }
    free(self.sums);
}

double sign_coherence(const conv_problem *problem, const tensor tensors[TENSOR_COUNT])
{
    const direction_roles *roles = problem_roles(problem);
    double of_data[PAIRINGS], of_filter[PAIRINGS];
    measure(&tensors[roles->data], roles->summed == tensor_outer_dim(problem, roles->data),
            of_data);
    measure(&tensors[roles->filter], roles->summed == tensor_outer_dim(problem, roles->filter),
            of_filter);
    return fmax(of_data[ACROSS_PLANES] * of_filter[ACROSS_PLANES],
                of_data[ALONG_PIXELS] * of_filter[ALONG_PIXELS]);
}
