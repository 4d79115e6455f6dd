#include "timing/lanes.h"

#include "timing/benchmark_shim.h"

#include <stdlib.h>

static bool take_sample(void *context, int64_t calls, double *seconds)
{
    static const char when[] = "in the timed calls";
    lane *self = context;
    request message = {.kind = REQUEST_SAMPLE,
                       .sample = {calls, self->on->cold, self->on->cache_bytes}};
    reply answer;
    if (!entrant_ask(self->timed, &message, NULL, "run", when, &answer))
        return false;
    if (answer.output_changed)
        verify_changed_output(self->on->judge, self->timed, FILL_REAL, when);
    text_set(self->note, sizeof self->note, "%s", answer.note);
    *seconds = answer.seconds;
    /* An emulated device gives no time, which leaves the row untimed. */
    return entrant_live(self->timed) && *seconds > 0;
}

void lane_start(lane *self, track *on, entrant *timed, double seconds_a_sample)
{
    *self = (lane){.on = on, .timed = timed};
    if (!timed || !entrant_live(timed) || timed->backend->command.text)
        return;
    timed->outcome.while_timed = true;
    /* A cold sample is one call, since emptying the caches takes far longer than that. */
    int64_t calls = 1;
    if (on->cold || benchmark_calibrate(take_sample, self, seconds_a_sample, &calls))
        self->calls = calls;
}

static void add_sample(lane *self)
{
    double seconds;
    if (self->calls && !benchmark_sample(take_sample, self, self->calls, &seconds))
        self->calls = 0;
    if (self->calls) {
        self->samples = alloc_grow(self->samples, (size_t)self->count, sizeof *self->samples);
        self->samples[self->count++] = seconds;
    }
}

static void shuffle(lane_pair **order, size_t count, random_stream *stream)
{
    for (size_t i = count; i > 1; i--) {
        int64_t other = random_between(stream, 0, (int64_t)i - 1);
        lane_pair *last = order[i - 1];
        order[i - 1] = order[other];
        order[other] = last;
    }
}

int lanes_run(track *on, lane_pair *pairs, size_t count, round_limits limits)
{
    lane_pair **order = alloc_zeroed(count, sizeof(lane_pair *));
    int running = 0;
    for (size_t i = 0; i < count; i++) {
        order[i] = &pairs[i];
        running += (pairs[i].today.calls > 0) + (pairs[i].baseline.calls > 0);
    }
    double deadline = clock_seconds() + limits.seconds_a_lane * running;
    int round = 0;
    for (; round < limits.most && (round < limits.fewest || clock_seconds() < deadline); round++) {
        shuffle(order, count, &on->order);
        for (size_t i = 0; i < count; i++) {
            bool today_first = random_between(&on->order, 0, 1);
            add_sample(today_first ? &order[i]->today : &order[i]->baseline);
            add_sample(today_first ? &order[i]->baseline : &order[i]->today);
        }
    }
    free(order);
    return round;
}

void lane_pair_free(lane_pair *self)
{
    free(self->today.samples);
    free(self->baseline.samples);
    free(self->set_ends);
}
