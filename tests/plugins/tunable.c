/* The example kernel with options, whose calls take a set time on the virtual clock.
 *
 *     best=3      the batch that it suits: a call takes 1000 us, and 250 more for each that it is
 * off add=10      microseconds on top jitter=300  up to so many more, drawn for each call lucky=100
 * so many fewer in the first worker with these options wrong=3, refused=3, crashes=3   the batch on
 * which it is so; -1 for all late=150    it goes wrong after so many calls of one plan
 *
 * With TUNED_HEADER it takes `best` from a dispatch table. */
#define convrig_backend_at example_backend_at
#include "../../examples/plain_nchw.c"
#undef convrig_backend_at

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef TUNED_HEADER
#include TUNED_HEADER
#endif

void virtual_clock_advance(int64_t microseconds);

static int64_t cost, calls;

static int64_t option(const convrig_call *call, const char *key)
{
    const char *found = strstr(call->options, key);
    return found ? strtol(found + strlen(key), NULL, 10) : 0;
}

static int holds_for_batch(const convrig_call *call, const char *key)
{
    return option(call, key) < 0 || option(call, key) == call->problem->n;
}

static int is_first_worker(const convrig_call *call)
{
    static int marker;
    char name[256];
    snprintf(name, sizeof name, "started-%s", call->options);
    marker = marker ? marker : open(name, O_CREAT | O_EXCL, 0600);
    return marker > 0;
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    int64_t best = option(call, "best=");
#ifdef TUNED_HEADER
    const tuned_mine_entry *tuned = TUNED_MINE(call->problem);
    best = tuned ? tuned->option_best : 0;
#endif
    calls = 0;
    cost = 1000 + 250 * labs(best - call->problem->n) + option(call, "add=");
    if (option(call, "lucky=") && is_first_worker(call))
        cost -= option(call, "lucky=");
    snprintf(plan->note, sizeof plan->note, "%s", call->options);
    return holds_for_batch(call, "refused=") ? CONVRIG_UNSUPPORTED : CONVRIG_OK;
}

static convrig_status run_tunable(const convrig_call *call, convrig_plan *plan)
{
    if (holds_for_batch(call, "crashes="))
        abort();
    virtual_clock_advance(cost + random() % (option(call, "jitter=") + 1));
    run(call, plan);
    int is_late = option(call, "late=") && ++calls > option(call, "late=");
    *(float *)call->y += (float)(holds_for_batch(call, "wrong=") || is_late);
    return CONVRIG_OK;
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static convrig_backend backend;
    backend = *example_backend_at(0);
    backend.name = index ? "theirs" : "mine";
    backend.prepare = prepare;
    backend.run = run_tunable;
    return index < 2 ? &backend : NULL;
}
