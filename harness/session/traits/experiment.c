#include "session/traits/experiment.h"

#include "base/numbers.h"

#include <stdlib.h>

enum {
    MOST_NAMED = 4,
    PASSES_WANTED = 2, /* of each sample but the first, which gets every flip */
    CONFIRMATIONS = 2 * MOST_SAMPLES,
    FEWEST_RERUNS = 16, /* that could prove a trait */
    CHEAP_FLOPS = 1 << 23,
    MOST_GROWTH = 16,
};

typedef struct {
    reruns *runs;
    const problem_list *samples;
    trait_list *shared;
    conv_problem cheapest; /* of all that have failed; it rules traits out the quickest */
} experiment;

typedef struct {
    conv_problem with, without;
} case_pair;

/* What the flips of one trait have shown. */
typedef struct {
    trait of;
    bool failed, unfinished;       /* some flip did, or was */
    bool isolated;                 /* one passed that lost no rival trait */
    case_pair pairs[MOST_SAMPLES]; /* of each sample that passed with some flip */
    size_t count;
} evidence;

/* A product of sizes is no rival to its factors, nor to a smaller product. */
static bool loses_a_rival(const experiment *self, const trait *of, const conv_problem *flipped)
{
    for (size_t i = 0; i < self->shared->count; i++) {
        const trait *other = &self->shared->items[i];
        bool rival = other->derived ? other->family < of->family : other->family != of->family;
        if (rival && !trait_holds(other, flipped))
            return true;
    }
    return false;
}

static rerun_result try_flip(experiment *self, const conv_problem *flipped)
{
    int64_t flops = problem_flops(flipped);
    const problem_list *samples = self->samples;
    int64_t usual = problem_flops(&samples->items[samples->count - 1]);
    if (flops > max64(CHEAP_FLOPS, MOST_GROWTH * usual))
        return RERUN_REFUSED;
    rerun_result result = rerun_once(self->runs, flipped);
    if (result == RERUN_FAILED) {
        trait_list_narrow(self->shared, flipped);
        if (flops < problem_flops(&self->cheapest))
            self->cheapest = *flipped;
    }
    return result;
}

/* Sets each size to 1 that the failure does not need. */
static void find_a_cheap_failure(experiment *self)
{
    for (size_id which = 0; which < SIZE_COUNT; which++) {
        problem_list smaller = {0};
        if (size_of(&self->cheapest, which) > 1)
            problem_list_add(&smaller, with_size(self->cheapest, which, 1));
        if (smaller.count)
            try_flip(self, smaller.items);
        free(smaller.items);
    }
}

static void flip_sample(experiment *self, conv_problem sample, size_t wanted, evidence *found)
{
    problem_list flips = trait_flips(&found->of, &sample);
    size_t passes = 0;
    for (size_t i = 0; i < flips.count && passes < wanted && !found->failed && !found->unfinished;
         i++) {
        const conv_problem *flipped = &flips.items[i];
        rerun_result result = try_flip(self, flipped);
        found->failed = result == RERUN_FAILED;
        found->unfinished = result == RERUN_UNKNOWN;
        if (result != RERUN_PASSED)
            continue;
        bool isolates = !found->isolated && !loses_a_rival(self, &found->of, flipped);
        if (!passes++ || isolates)
            found->pairs[found->count] = (case_pair){sample, *flipped};
        found->isolated |= isolates;
    }
    found->count += passes > 0;
    free(flips.items);
}

static bool is_shared(const experiment *self, const trait *wanted)
{
    for (const trait *each = self->shared->items; each < self->shared->items + self->shared->count;
         each++)
        if (each->family == wanted->family && each->row == wanted->row &&
            each->number == wanted->number)
            return true;
    return false;
}

static evidence try_trait(experiment *self, const trait *which)
{
    evidence quick = {*which};
    flip_sample(self, self->cheapest, SIZE_MAX, &quick);
    evidence found = {*which, .failed = quick.failed};
    for (size_t i = 0; i < self->samples->count; i++)
        flip_sample(self, self->samples->items[i], i ? PASSES_WANTED : SIZE_MAX, &found);
    return found;
}

/* Takes the narrowest trait of each family that stands its flips. */
static size_t try_all(experiment *self, evidence proven[MOST_NAMED])
{
    size_t total = self->shared->count, count = 0;
    trait *traits = alloc_copy(self->shared->items, total, sizeof *traits);
    int settled = -1;
    for (size_t i = 0; i < total && count < MOST_NAMED; i++) {
        if (traits[i].family == settled || !is_shared(self, &traits[i]))
            continue;
        evidence found = try_trait(self, &traits[i]);
        bool stands = !found.failed && found.count >= (self->samples->count > 1 ? 2 : 1);
        if (stands || found.unfinished)
            settled = found.of.family;
        if (stands && !found.unfinished && found.isolated)
            proven[count++] = found;
    }
    free(traits);
    return count;
}

typedef enum { CONFIRMED, UNCONFIRMED, BY_CHANCE } confirmation;

/* Each flipped case meets every trial once. A flip also gives a case other values, so the seed
 * changes each time: a fault that comes by chance or by the data seldom follows the trait so often.
 */
static confirmation confirm(reruns *runs, const evidence *found)
{
    for (size_t i = 0; i < CONFIRMATIONS; i++) {
        const case_pair *pair = &found->pairs[i % found->count];
        runs->verifying->settings.seed++;
        rerun_result with = rerun_again(runs, &pair->with);
        if (with != RERUN_FAILED)
            return with == RERUN_PASSED ? BY_CHANCE : UNCONFIRMED;
        if ((i < found->count ? rerun_in_full : rerun_again)(runs, &pair->without) != RERUN_PASSED)
            return UNCONFIRMED;
    }
    return CONFIRMED;
}

static string_list name_confirmed(reruns *runs, const evidence *proven, size_t count)
{
    string_list named = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t seed = runs->verifying->settings.seed;
        confirmation result = confirm(runs, &proven[i]);
        runs->verifying->settings.seed = seed;
        if (result == BY_CHANCE) {
            string_list_free(&named);
            return (string_list){0};
        }
        if (result == CONFIRMED)
            string_list_add(&named, proven[i].of.words.text);
    }
    return named;
}

/* The result is unknown too if the reruns are too slow for the time that there is. */
static rerun_result rerun_samples(reruns *runs, const problem_list *samples)
{
    double start = clock_seconds();
    rerun_result result = rerun_again(runs, samples->items);
    if (start + FEWEST_RERUNS * (clock_seconds() - start) > runs->deadline)
        return RERUN_UNKNOWN;
    for (size_t i = 1; i < samples->count && result == RERUN_FAILED; i++)
        result = rerun_again(runs, &samples->items[i]);
    return result;
}

/* Most faults show in one call, which makes the search many times shorter. */
static bool samples_fail_again(reruns *runs, const problem_list *samples)
{
    runs->one_call = true;
    rerun_result result = rerun_samples(runs, samples);
    runs->one_call = result != RERUN_PASSED;
    return (runs->one_call ? result : rerun_samples(runs, samples)) == RERUN_FAILED;
}

string_list traits_prove(reruns *runs, const problem_list *samples, trait_list *shared)
{
    if (!shared->count || !samples->count || !samples_fail_again(runs, samples))
        return (string_list){0};
    experiment self = {runs, samples, shared, samples->items[0]};
    evidence proven[MOST_NAMED];
    size_t count = 0;
    double end = runs->deadline;
    runs->deadline -= (end - clock_seconds()) / 3; /* which is kept for confirming */
    find_a_cheap_failure(&self);
    /* A later failure may rule out a trait or its rival. Results are kept, so this costs little. */
    for (size_t before = SIZE_MAX; shared->count && shared->count < before;) {
        before = shared->count;
        count = try_all(&self, proven);
    }
    runs->deadline = end;
    return name_confirmed(runs, proven, shared->count ? count : 0);
}
