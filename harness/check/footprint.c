#include "check/footprint.h"

#include "base/free_memory.h"

#include <math.h>

/* Asking the system takes longer than a case this small does. */
static const double NEVER_TOO_MUCH = 16 * MIB;
/* For page tables, the workers themselves, and what backends allocate besides packed weights. */
static const double OVERHEAD_FACTOR = 1.01, OVERHEAD_BYTES = 32 * MIB;

static double bytes_of(const conv_problem *problem, tensor_id id, convrig_layout layout)
{
    tensor t = tensor_describe(problem, id, layout);
    return problem_has(problem, id) ? (double)tensor_bytes(&t) : 0;
}

static double input_bytes(const conv_problem *problem, convrig_layout layout)
{
    double bytes = 0;
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        bytes += problem_reads(problem, id) ? bytes_of(problem, id, layout) : 0;
    return bytes;
}

double footprint_of_one(const conv_problem *problem, convrig_layout layout)
{
    return input_bytes(problem, layout) + bytes_of(problem, problem_output(problem), layout) +
           tile_grid_for(problem, TILE_BUDGET).bytes;
}

static double with_overhead(double bytes)
{
    return bytes * OVERHEAD_FACTOR + OVERHEAD_BYTES;
}

static bool fits(double bytes)
{
    return bytes <= NEVER_TOO_MUCH || with_overhead(bytes) <= free_memory_bytes();
}

bool footprint_allows_one(verifier *self, const conv_problem *problem, convrig_layout layout,
                          error *err)
{
    /* `check` makes an input again, to see whether it still matches its fill. */
    double needed = footprint_of_one(problem, layout) + input_bytes(problem, layout);
    if (fits(needed))
        return true;
    verifier_free(self);
    return fits(needed) ||
           error_fail(err, "needs %s of memory, and %s is free",
                      text_bytes(with_overhead(needed)).text, text_bytes(free_memory_bytes()).text);
}

static double own_bytes(const candidate *self, bool timed)
{
    double output = (double)tensor_bytes(&self->output), workspace = (double)self->workspace_bytes;
    if (self->runner->memory == CONVRIG_CUDA)
        return output;
    /* Most backends pack the weights in f32, but none can be expected to copy huge ones. */
    double packed = bytes_of(self->problem, TENSOR_W, CONVRIG_NCHW) * sizeof(float) /
                    (double)convrig_type_size(self->problem->dtype);
    return fmin(packed, 1024 * MIB) + output + workspace +
           (timed ? input_bytes(self->problem, self->runner->layout) + output + workspace : 0);
}

static double needed_bytes(const verifier *self, const candidate *candidates, size_t count)
{
    double bytes = 0, inputs[LAYOUT_COUNT] = {0}, reference = 0;
    for (const candidate *each = candidates; each < candidates + count; each++) {
        if (!candidate_live(each))
            continue;
        convrig_layout layout = each->runner->layout;
        inputs[layout] = input_bytes(each->problem, layout);
        reference = tile_grid_for(each->problem, self->expected.budget).bytes;
        bytes += own_bytes(each, self->settings.timed);
    }
    for (int layout = 0; layout < LAYOUT_COUNT; layout++)
        bytes += inputs[layout];
    return bytes + reference;
}

/* The candidate whose own memory is the largest. */
static candidate *largest_user(const verifier *self, candidate *candidates, size_t count)
{
    candidate *found = NULL;
    for (candidate *each = candidates; each < candidates + count; each++)
        if (candidate_live(each) && (!found || own_bytes(each, self->settings.timed) >=
                                                   own_bytes(found, self->settings.timed)))
            found = each;
    return found;
}

void footprint_check(verifier *self, candidate *candidates, size_t count)
{
    if (fits(needed_bytes(self, candidates, count)))
        return;
    /* What is kept from earlier cases counts as used until it is given back. */
    verifier_free(self);
    for (size_t i = 0; i < count; i++)
        shared_memory_free(&candidates[i].runner->output);
    double available = free_memory_bytes();
    for (candidate *dropped; (dropped = largest_user(self, candidates, count));) {
        double needed = with_overhead(needed_bytes(self, candidates, count));
        if (needed <= available)
            break;
        double alone = with_overhead(needed_bytes(self, dropped, 1));
        outcome_set(&dropped->outcome, STATUS_SKIPPED, FAULT_NONE,
                    "needs %s of memory%s, and %s is free",
                    text_bytes(alone > available ? alone : needed).text,
                    alone > available ? "" : " together with the other backends",
                    text_bytes(available).text);
    }
}
