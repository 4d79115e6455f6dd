#include "timing/retime.h"

#include "timing/fresh.h"

#include <stdlib.h>

void retime(const sampler *const *chosen, size_t count, const sampler *peer, round_limits limits,
            retiming *results)
{
    candidate *copies = alloc_zeroed(count, sizeof *copies);
    sampler_pair *pairs = alloc_zeroed(count, sizeof *pairs);
    sampling *shared = NULL;
    const sampler *fresh_peer = NULL;
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        if (!chosen[i])
            continue;
        shared = chosen[i]->shared;
        copies[used] = fresh_copy(chosen[i]->timed);
        pairs[i].today =
            (sampler){shared, &copies[used++], chosen[i]->calls, .plain = chosen[i]->plain};
        fresh_peer = chosen[i] == peer ? &pairs[i].today : fresh_peer;
    }
    if (shared)
        verify_timed_pass(shared->verifier, copies, used);
    for (size_t i = 0; i < count; i++)
        if (!sampler_has_samples(&pairs[i].today))
            pairs[i].today.calls = 0;
    int rounds = shared ? samplers_run(shared, pairs, count, limits) : 0;

    for (size_t i = 0; i < count; i++) {
        const sampler *self = &pairs[i].today;
        if (sampler_has_samples(self))
            results[i].time = summarize(self->samples, rounds);
        if (sampler_has_samples(self) && fresh_peer && sampler_has_samples(fresh_peer))
            results[i].speedup = summarize_ratios(fresh_peer->samples, self->samples, rounds);
    }
    for (size_t i = 0; i < count; i++) {
        if (chosen[i])
            fresh_finish(pairs[i].today.timed, chosen[i]->timed);
        free(pairs[i].today.samples);
    }
    free(pairs);
    free(copies);
}
