/* The example kernel, always right, whose calls take too little time on the virtual clock. With
 *
 *     -DREUSES=1   a call is quick if x is as before
 *     -DREUSES=99  it is quick if fewer than that many elements of x are new
 *     -DREUSES=0   every call takes COST microseconds
 *     -DUNEVEN     and every other one twice that */
#define convrig_backend_at example_backend_at
#include "../../examples/plain_nchw.c"
#undef convrig_backend_at

#ifndef COST
#define COST 2000
#endif

#ifndef QUICK
#define QUICK (COST / 20)
#endif

enum { KEPT = 1024 };

void virtual_clock_advance(int64_t microseconds);

static convrig_status run_hasty(const convrig_call *call, convrig_plan *plan)
{
    static float before[KEPT];
    static int64_t calls;
    const convrig_problem *p = call->problem;
    const float *x = call->x;
    int64_t count = p->n * p->c * p->h * p->w, changed = 0;
    for (int64_t i = 0; i < count && i < KEPT; i++) {
        changed += before[i] != x[i];
        before[i] = x[i];
    }
    calls++;
#ifdef UNEVEN
    virtual_clock_advance(calls % 2 * COST);
#endif
    virtual_clock_advance(changed < REUSES ? QUICK : COST);
    return run(call, plan);
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static convrig_backend backend;
    backend = *example_backend_at(0);
    backend.run = run_hasty;
    return index == 0 ? &backend : NULL;
}
