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

/* Of the rivals that are still in the race, or else of all but `like` itself. */
static const sampler *fastest_rival(const sampler_pair *pairs, size_t count, const sampler *like,
                                    bool racing)
{
    const sampler *found = NULL;
    double fastest = INFINITY;
    for (const sampler_pair *pair = pairs; pair < pairs + count; pair++) {
        const sampler *each = &pair->today;
        if (!each->swept || !sampler_has_samples(each) || (racing ? each->dropped : each == like) ||
            !labels_share_name(each->timed->runner->label, like->timed->runner->label))
            continue;
        double median = summarize(each->samples, each->count).median;
        found = median < fastest ? each : found;
        fastest = fmin(fastest, median);
    }
    return found;
}

const sampler *race_leader(const sampler_pair *pairs, size_t count, const sampler *like)
{
    return fastest_rival(pairs, count, like, true);
}

const sampler *race_runner_up(const sampler_pair *pairs, size_t count, const sampler *leader)
{
    return fastest_rival(pairs, count, leader, false);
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
