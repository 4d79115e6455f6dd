#include "session/fuzz/effort.h"

#include "base/numbers.h"
#include "check/trials.h"
#include "model/roles.h"

#include <convrig/layout.h>

#include <math.h>

static const double PER_BYTE = 2, PER_CASE = 3e5, PER_PROBE = 2e4, PER_REFUSAL = 4e3;
static const double TRACING_SLOWDOWN = 12, CALLS_IN_A_CASE = 25;
/* A case that is not small has fewer trials, but repeats a call for a fixed time. */
static const double SHARE_WHEN_LARGE = 1.0 / 3, PER_LARGE_CASE = 3e6;

enum { MOST_MACS = 1 << 28, MOST_BYTES = 1 << 27, MOST_TAPS = 4096, MOST_SPACING = 256 };

double effort_size(const conv_problem *problem)
{
    return (double)problem_flops(problem) / 2 + PER_BYTE * problem_bytes(problem);
}

double effort_of_case(const conv_problem *problem, bool traced)
{
    double calls = effort_size(problem) * (traced ? TRACING_SLOWDOWN : 1);
    return problem_is_small(problem) ? PER_CASE + calls : PER_LARGE_CASE + calls * SHARE_WHEN_LARGE;
}

double effort_of_probe(const conv_problem *problem)
{
    return PER_PROBE + effort_size(problem) * TRACING_SLOWDOWN / CALLS_IN_A_CASE;
}

double effort_of_refusal(void)
{
    return PER_REFUSAL;
}

bool effort_is_reasonable(const conv_problem *problem)
{
    for (const conv_axis *axis = problem->axes; axis < problem->axes + SPATIAL_AXES; axis++)
        if (axis->filter > MOST_TAPS ||
            max64(max64(axis->stride, axis->dilation), max64(axis->pad_before, axis->pad_after)) >
                MOST_SPACING)
            return false;
    /* The blocked layout pads a few channels to a whole block. */
    conv_problem blocked = *problem;
    blocked.c = max64(problem->c, CONVRIG_C0);
    blocked.k = max64(problem->k, CONVRIG_C0);
    return problem_flops(problem) / 2 <= MOST_MACS && problem_bytes(problem) <= MOST_BYTES &&
           problem_bytes(&blocked) <= 4.0 * MOST_BYTES;
}
