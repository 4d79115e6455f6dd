#include "timing/race.h"

#include "model/labels.h"
#include "timing/statistics.h"

#include <math.h>

/* Well above the difference between two workers of the same code. */
static const double CLEARLY_SLOWER = 1.05;

static bool is_racing(const sampler *self)
{
    return self->swept && !self->dropped && sampler_has_samples(self);
}

const sampler *race_leader(const sampler_pair *pairs, size_t count, const sampler *like)
{
    const sampler *leader = NULL;
    double fastest = INFINITY;
    for (const sampler_pair *each = pairs; each < pairs + count; each++) {
        if (!is_racing(&each->today) ||
            !labels_share_name(each->today.timed->runner->label, like->timed->runner->label))
            continue;
        double median = summarize(each->today.samples, each->today.count).median;
        leader = median < fastest ? &each->today : leader;
        fastest = fmin(fastest, median);
    }
    return leader;
}

/* Round by round, and also by the intervals that their rows will show. */
static bool has_lost(const sampler *self, const sampler *leader)
{
    return summarize_ratios(self->samples, leader->samples, self->count).low > CLEARLY_SLOWER &&
           summarize(self->samples, self->count).low > summarize(leader->samples, self->count).high;
}

/* Returns whether any leader still has a rival. */
static bool drop_losers(sampler_pair *pairs, size_t count, const sampler *peer)
{
    bool contested = false;
    for (size_t i = 0; i < count; i++) {
        sampler *self = &pairs[i].today;
        const sampler *leader = is_racing(self) ? race_leader(pairs, count, self) : self;
        if (leader == self)
            continue;
        bool lost = has_lost(self, leader);
        self->dropped = lost && self != peer;
        contested |= !lost;
    }
    return contested;
}

int race_run(sampling *shared, sampler_pair *pairs, size_t count, const sampler *peer,
             round_limits limits)
{
    int rounds = samplers_run(shared, pairs, count, (round_limits){FEWEST_SAMPLES, FEWEST_SAMPLES});
    bool contested = drop_losers(pairs, count, peer), fixed = limits.fewest == limits.most;
    double seconds = 0, start = clock_seconds();
    for (size_t i = 0; i < count; i++)
        seconds += pairs[i].today.calls && !pairs[i].today.dropped ? limits.seconds_each : 0;
    for (int next_look = rounds * 3 / 2;;) {
        int scale = contested && !fixed ? 2 : 1;
        if (rounds >= scale * limits.most ||
            (rounds >= limits.fewest && clock_seconds() - start >= scale * seconds))
            return rounds;
        rounds += samplers_run(shared, pairs, count, (round_limits){1, 1});
        if (rounds == next_look) {
            contested = drop_losers(pairs, count, peer);
            next_look += next_look / 2;
        }
    }
}

bool race_reopen(sampler_pair *pairs, size_t count)
{
    bool any_dropped = false, any_failed = false;
    for (size_t i = 0; i < count; i++) {
        const sampler *self = &pairs[i].today;
        any_dropped |= self->dropped;
        any_failed |= self->swept && !self->dropped && self->count && !sampler_has_samples(self);
    }
    for (size_t i = 0; any_dropped && any_failed && i < count; i++) {
        sampler *self = &pairs[i].today;
        self->calls = sampler_has_samples(self) ? self->calls : 0;
        self->count = self->throttled_rounds = 0;
        self->dropped = false;
    }
    return any_dropped && any_failed;
}
