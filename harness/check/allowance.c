#include "check/allowance.h"

#include "check/trials.h"

enum { FIRST_CASES = 4, LONG_ONE_IN = 64, MEDIUM_FLOPS = 1 << 28 };

/* Enough for a counter of 8 bits to wrap. */
enum { USUAL_CALLS = 300, MOST_CALLS = 20000 };

static const double LITTLE = 0.001, MUCH = 0.1, MOST = 0.15, FOR_A_LARGE_CASE = 0.02;

call_allowance allowance_for(const conv_problem *problem, uint64_t seed, int64_t cases_before)
{
    bool first = cases_before < FIRST_CASES;
    if (problem_flops(problem) > MEDIUM_FLOPS)
        return (call_allowance){USUAL_CALLS, FOR_A_LARGE_CASE, first};
    if (fill_key(&(fill){0}, problem, TENSOR_W, seed) % LONG_ONE_IN == 0)
        return (call_allowance){MOST_CALLS, MOST, true};
    /* A case that runs alone gets no less than it did in its suite. */
    return (call_allowance){USUAL_CALLS, first || !problem_is_small(problem) ? MUCH : LITTLE,
                            first};
}
