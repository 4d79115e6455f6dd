#include "timing/rounds.h"

#include "timing/plausible.h"
#include "timing/race.h"

#include <stdlib.h>

/* Against a baseline samples are shorter, so that a pair lies closer together in time. */
static const double SECONDS_A_SAMPLE = 0.005, SECONDS_A_PAIRED_SAMPLE = 0.0015;
static const round_limits USUAL_ROUNDS = {FEWEST_SAMPLES, 21, 0.6};

static void start_pair(sampler_pair *pair, sampling *shared, candidate *today, candidate *baseline)
{
    double seconds = baseline ? SECONDS_A_PAIRED_SAMPLE : SECONDS_A_SAMPLE;
    sampler_start(&pair->today, shared, today, seconds);
    sampler_start(&pair->baseline, shared, pair->today.calls ? baseline : NULL, seconds);
    /* Both make equally many calls, so that a sample's fixed overhead affects both equally. */
    if (pair->baseline.calls)
        pair->today.calls = pair->baseline.calls = min64(pair->today.calls, pair->baseline.calls);
}

static const sampler *find_sampler(const sampler_pair *pairs, size_t count, const char *label)
{
    for (const sampler_pair *each = pairs; label && each < pairs + count; each++)
        if (sampler_has_samples(&each->today) &&
            strcmp(each->today.timed->runner->label, label) == 0)
            return &each->today;
    return NULL;
}

static void note_throttling(const sampler_pair *pair, outcome *result)
{
    const sampler *today = &pair->today;
    char *text = result->context;
    size_t size = sizeof result->context;
    if (today->throttled_rounds)
        text_append(text, size, "; throttled in %d of %d rounds", today->throttled_rounds,
                    today->count);
    if (pair->baseline.throttled_rounds)
        text_append(text, size, "; the baseline was throttled in %d",
                    pair->baseline.throttled_rounds);
    if (today->retaken_rounds)
        text_append(text, size, "%sthrottled rounds taken again: %d", *text ? "; " : "",
                    today->retaken_rounds);
}

/* Only the first `shared_rounds` were interleaved with the peer's. */
static void record(const sampler_pair *pair, const sampler *peer, int shared_rounds,
                   measurement *into)
{
    const sampler *self = &pair->today;
    outcome *result = &self->timed->outcome;
    into->samples = alloc_copy(self->samples, (size_t)self->count, sizeof *self->samples);
    into->count = self->count;
    into->calls = self->calls;
    into->cold = self->shared->cold;
    into->throttled = self->throttled_rounds || pair->baseline.throttled_rounds;
    into->time = summarize(self->samples, self->count);
    into->dropped = self->dropped;
    if (into->again.speedup.median)
        into->speedup = into->again.speedup;
    else if (peer)
        into->speedup =
            summarize_ratios(peer->samples, self->samples, (int)min64(shared_rounds, self->count));
    text_set(result->context, sizeof result->context, "%s", self->note);
    note_throttling(pair, result);
}

/* Returns the number of rounds. Against a baseline none is dropped, since the combination that has
 * become slower is the very one that would be. */
static int run_rounds(sampling *shared, const timing_settings *settings, sampler_pair *pairs,
                      size_t count, round_limits limits)
{
    bool is_race = false;
    for (size_t i = 0; i < count; i++)
        is_race |= pairs[i].today.swept && !settings->baseline;
    return is_race ? race_run(shared, pairs, count,
                              find_sampler(pairs, count, settings->relative_to), limits)
                   : samplers_run(shared, pairs, count, limits);
}

static void choose_and_retime(const timing_settings *settings, sampler_pair *pairs, size_t count,
                              round_limits limits, measurement *measured)
{
    const sampler *peer = find_sampler(pairs, count, settings->relative_to);
    const sampler **again = alloc_zeroed(count, sizeof(const sampler *));
    retiming *results = alloc_zeroed(count, sizeof *results);
    for (size_t i = 0; i < count; i++) {
        const sampler *each = &pairs[i].today;
        measured[i].chosen = each->swept && race_leader(pairs, count, each) == each;
        if (!measured[i].chosen)
            continue;
        const sampler *runner_up = race_runner_up(pairs, count, each);
        for (size_t j = 0; j < count; j++)
            if (j == i || &pairs[j].today == runner_up || &pairs[j].today == peer)
                again[j] = &pairs[j].today;
    }
    retime(again, count, peer, limits, results);
    for (size_t i = 0; i < count; i++)
        measured[i].again = results[i];
    free(results);
    free(again);
}

void time_case(verifier *checker, const timing_settings *settings, candidate *candidates,
               candidate *const *baselines, size_t count, measurement *measured)
{
    sampling shared = {checker, settings->cold, settings->cache_bytes,
                       .order = {.key = fill_key(&(fill){0}, candidates->problem, TENSOR_Y,
                                                 checker->settings.seed)}};
    shared.checks.key = ~shared.order.key;
    round_limits limits =
        settings->rounds ? (round_limits){settings->rounds, settings->rounds, 0} : USUAL_ROUNDS;
    double start = clock_seconds();
    sampler_pair *pairs = alloc_zeroed(count, sizeof *pairs);
    for (size_t i = 0; i < count; i++) {
        start_pair(&pairs[i], &shared, &candidates[i], baselines[i]);
        pairs[i].today.swept = settings->swept[i];
    }
    int shared_rounds;
    double seconds_each;
    do {
        shared_rounds = run_rounds(&shared, settings, pairs, count, limits);
        seconds_each = (clock_seconds() - start) / (double)count;
        for (size_t i = 0; i < count; i++) {
            plausible_check(&pairs[i].today, settings->roofs);
            plausible_check(&pairs[i].baseline, settings->roofs);
        }
    } while (race_reopen(pairs, count));

    /* This frees memory for the fresh workers of the later sets. */
    for (size_t i = 0; i < count; i++) {
        candidate_release(&candidates[i]);
        if (baselines[i])
            candidate_release(baselines[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (sampler_has_samples(&pairs[i].today) && sampler_has_samples(&pairs[i].baseline))
            measured[i].versus = sets_compare(&pairs[i], settings->baseline, limits, seconds_each);
    choose_and_retime(settings, pairs, count, limits, measured);

    const sampler *peer = find_sampler(pairs, count, settings->relative_to);
    for (size_t i = 0; i < count; i++)
        if (sampler_has_samples(&pairs[i].today))
            record(&pairs[i], peer, shared_rounds, &measured[i]);
    for (size_t i = 0; i < count; i++) {
        free(pairs[i].today.samples);
        free(pairs[i].baseline.samples);
    }
    free(pairs);
}
