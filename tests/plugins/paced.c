/* The example kernel, whose calls take a set time on the virtual clock. Tests compile it, with:
 *
 *     -DCOST=1000        microseconds a call; library_cost() takes it from a library
 *     -DNAME='"paced"'
 *     -DREFUSED=3        the batch that it does not take; -1 for all
 *     -DWRONG=3          the batch that it gets wrong
 *     -DCRASHES=3        the batch on which it aborts; -1 for all
 *     -DHANGS=3          the batch on which it hangs, while the file `hang` exists
 *
 * The variable PACED_UNAVAILABLE makes it unavailable. */
#define convrig_backend_at example_backend_at
#include "../../examples/plain_nchw.c"
#undef convrig_backend_at

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef COST
#define COST 1000
#endif
#ifndef NAME
#define NAME "paced"
#endif
#ifndef REFUSED
#define REFUSED 0
#endif
#ifndef WRONG
#define WRONG 0
#endif
#ifndef CRASHES
#define CRASHES 0
#endif
#ifndef HANGS
#define HANGS 0
#endif

void virtual_clock_advance(int64_t microseconds);
int library_cost(void);

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    (void)plan;
    if (getenv("PACED_UNAVAILABLE"))
        return CONVRIG_UNAVAILABLE;
    return REFUSED < 0 || call->problem->n == REFUSED ? CONVRIG_UNSUPPORTED : CONVRIG_OK;
}

static convrig_status run_paced(const convrig_call *call, convrig_plan *plan)
{
    if (call->problem->n == HANGS && rename("hang", "hanging") == 0)
        pause();
    if (CRASHES < 0 || call->problem->n == CRASHES)
        abort();
    virtual_clock_advance(COST);
    run(call, plan);
    *(float *)call->y += call->problem->n == WRONG;
    return CONVRIG_OK;
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static convrig_backend backend;
    backend = *example_backend_at(0);
    backend.name = NAME;
    backend.prepare = prepare;
    backend.run = run_paced;
    return index == 0 ? &backend : NULL;
}
