#include "timing/sampler.h"

#include "check/repeat.h"
#include "check/spot_check.h"
#include "timing/benchmark_shim.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* A GPU that is still throttled after this many retries is measured as it is. */
enum { MOST_RETAKEN_ROUNDS = 6, MICROSECONDS_TO_COOL = 50000 };

static const char timed_calls[] = "in the timed calls";

/* Where a sample is one long call, a checked one is dear. */
enum { LONG_CALLS_CHECKED_ONE_IN = 3 };
static const double SLOW_CALL = 0.02; /* seconds */

static bool ask_for_sample(sampler *self, sample_request request, sample_result *result)
{
    request.plain = self->plain;
    request.cache_bytes = self->shared->cache_bytes;
    return candidate_sample(self->timed, timed_calls, request, result, self->latest_note,
                            sizeof self->latest_note);
}

/* A failed capture leaves an error in the kernel's own CUDA runtime, which it would report as its
 * own. So it gets a fresh worker, whose plan must pass as the first one did. */
static bool start_again_without_capture(sampler *self)
{
    candidate *timed = self->timed;
    self->plain = true;
    runner_restart(timed->runner);
    *timed = candidate_start(timed->runner, timed->problem, timed->timeout);
    verify_case(self->shared->verifier, timed, 1);
    timed->outcome.while_timed = true;
    return candidate_live(timed);
}

static bool sample_and_judge(sampler *self, int64_t calls, bool cold, const spot_check *check,
                             sample_result *answer)
{
    verifier *judge = self->shared->verifier;
    sample_request request = {.calls = calls, .cold = cold, .check = check->request};
    if (!ask_for_sample(self, request, answer) ||
        (answer->capture_failed &&
         (!start_again_without_capture(self) || !ask_for_sample(self, request, answer))))
        return false;
    if (answer->output_changed)
        verify_changed_output(judge, self->timed, FILL_REAL, timed_calls);
    return candidate_live(self->timed) &&
           (!check->request.wanted || spot_check_judge(judge, self->timed, check, answer));
}

bool sampler_take_checked(sampler *self, bool negated, sample_result *result)
{
    /* The count varies, so that the checked call is not always, say, an even one. */
    random_stream *stream = &self->shared->checks;
    int64_t calls = max64(self->calls, self->fastest_checked < SLOW_CALL ? 8 : 2) +
                    random_between(stream, 0, 1);
    spot_check check =
        spot_check_choose(self->shared->verifier, self->timed,
                          random_between(stream, calls / 2, calls - 1), negated, stream);
    return sample_and_judge(self, calls, false, &check, result);
}

static bool take_sample(void *context, int64_t calls, double *seconds)
{
    sampler *self = context;
    random_stream *stream = &self->shared->checks;
    spot_check check = {0};
    if (calls > 1 || isinf(self->fastest_checked) ||
        random_between(stream, 1, LONG_CALLS_CHECKED_ONE_IN) == 1)
        check = spot_check_choose(self->shared->verifier, self->timed,
                                  random_between(stream, 0, calls - 1), false, stream);
    sample_result answer;
    if (!sample_and_judge(self, calls, self->shared->cold, &check, &answer))
        return false;
    if (check.request.wanted) {
        self->fastest_checked = fmin(self->fastest_checked, answer.checked_seconds);
        self->fastest_stretch = fmin(self->fastest_stretch, answer.seconds_a_timed);
    }
    self->throttled = answer.throttled;
    *seconds = answer.seconds;
    /* An emulated device gives no time, which leaves the row untimed. */
    return *seconds > 0;
}

void sampler_start(sampler *self, sampling *shared, candidate *timed, double seconds_a_sample)
{
    *self = (sampler){
        .shared = shared, .timed = timed, .fastest_checked = INFINITY, .fastest_stretch = INFINITY};
    if (!timed || !candidate_live(timed) || !runner_is_resident(timed->runner))
        return;
    timed->outcome.while_timed = true;
    /* A cold sample is one call, since emptying the caches takes far longer than that. */
    int64_t calls = 1;
    if (shared->cold || benchmark_calibrate(take_sample, self, seconds_a_sample, &calls))
        self->calls = calls;
}

bool sampler_has_samples(const sampler *self)
{
    return self->calls && candidate_live(self->timed);
}

/* True if it was throttled. */
static bool add_sample(sampler *self)
{
    if (self->dropped)
        return false;
    double seconds;
    if (self->calls && !benchmark_sample(take_sample, self, self->calls, &seconds))
        self->calls = 0;
    if (self->calls) {
        self->samples = alloc_grow(self->samples, (size_t)self->count, sizeof *self->samples);
        self->samples[self->count++] = seconds;
    }
    return self->calls && self->throttled;
}

static void shuffle(sampler_pair **order, size_t count, random_stream *stream)
{
    for (size_t i = count; i > 1; i--) {
        int64_t other = random_between(stream, 0, (int64_t)i - 1);
        sampler_pair *last = order[i - 1];
        order[i - 1] = order[other];
        order[other] = last;
    }
}

/* True if a GPU was throttled in it. */
static bool run_round(sampling *shared, sampler_pair **order, size_t count)
{
    bool throttled = false;
    shuffle(order, count, &shared->order);
    for (size_t i = 0; i < count; i++) {
        bool today_first = random_between(&shared->order, 0, 1);
        throttled |= add_sample(today_first ? &order[i]->today : &order[i]->baseline);
        throttled |= add_sample(today_first ? &order[i]->baseline : &order[i]->today);
    }
    return throttled;
}

static void keep_or_drop_sample(sampler *self, bool is_kept)
{
    if (!self->calls || self->dropped)
        return;
    if (!is_kept) {
        self->count--;
        self->retaken_rounds++;
        return;
    }
    if (self->throttled || !self->throttled_rounds)
        text_set(self->note, sizeof self->note, "%s", self->latest_note);
    self->throttled_rounds += self->throttled;
}

int samplers_run(sampling *shared, sampler_pair *pairs, size_t count, round_limits limits)
{
    sampler_pair **order = alloc_zeroed(count, sizeof(sampler_pair *));
    int running = 0;
    for (size_t i = 0; i < count; i++) {
        order[i] = &pairs[i];
        running += (pairs[i].today.calls > 0) + (pairs[i].baseline.calls > 0);
    }
    double deadline = clock_seconds() + limits.seconds_each * running;
    int rounds = 0;
    while (rounds < limits.most && (rounds < limits.fewest || clock_seconds() < deadline)) {
        /* Every sampler loses its sample, so that the rounds stay paired. */
        bool is_kept =
            !run_round(shared, order, count) || shared->retaken_rounds == MOST_RETAKEN_ROUNDS;
        for (size_t i = 0; i < count; i++) {
            keep_or_drop_sample(&pairs[i].today, is_kept);
            keep_or_drop_sample(&pairs[i].baseline, is_kept);
        }
        rounds += is_kept;
        shared->retaken_rounds += !is_kept;
        if (!is_kept)
            usleep(MICROSECONDS_TO_COOL);
    }
    free(order);
    return rounds;
}
