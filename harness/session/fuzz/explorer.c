#include "session/fuzz/explorer.h"

#include "base/interrupt.h"
#include "session/fuzz/effort.h"

#include <stdlib.h>

static const double LEAST_EFFORT_ALLOWED = 4e6, LEAST_WHEN_TRACING = 3e7, SHARE_OF_ONE_CASE = 0.25,
                    SECONDS_OF_GRACE = 1;
/* New code is verified before a new result of a comparison that costs this many times less. */
static const double WORTH_OF_CODE = 8;

explorer explorer_create(session *work, double seconds)
{
    size_t count = work->backends.count;
    explorer self = {work, alloc_zeroed(count, sizeof(fuzz_target)),
                     .corpus = {.random = {hash_text((uint64_t)work->given->seed, "corpus")}},
                     .start = clock_seconds()};
    self.deadline = self.start + seconds;
    for (size_t i = 0; i < count; i++) {
        runner *kernel = work->backends.items[i].runner;
        error err;
        if (runner_is_resident(kernel) && !kernel->missing &&
            !tracer_attach(&self.targets[i].tracer, kernel, &err))
            string_list_take(&work->notes,
                             alloc_format("%s cannot be traced: %s", kernel->label, err.message));
    }
    return self;
}

void waiting_case_free(waiting_case *self)
{
    if (self->failed)
        outcome_free(self->failed);
    free(self->failed);
    self->failed = NULL;
}

void explorer_free(explorer *self)
{
    for (size_t i = 0; i < self->work->backends.count; i++) {
        tracer_free(&self->targets[i].tracer);
        goals_free(&self->targets[i].goals);
    }
    for (size_t i = 0; i < self->waiting_count; i++)
        waiting_case_free(&self->waiting[i]);
    free(self->waiting);
    free(self->targets);
    corpus_free(&self->corpus);
    hash_map_free(&self->failed_shapes);
}

bool explorer_can_probe(const explorer *self, size_t which)
{
    return tracer_trace(&self->targets[which].tracer);
}

bool explorer_is_tracing(const explorer *self)
{
    for (size_t i = 0; i < self->work->backends.count; i++)
        if (explorer_can_probe(self, i))
            return true;
    return false;
}

double explorer_effort_allowed(const explorer *self)
{
    return fmax(self->effort * SHARE_OF_ONE_CASE,
                explorer_is_tracing(self) ? LEAST_WHEN_TRACING : LEAST_EFFORT_ALLOWED);
}

bool explorer_has_time(const explorer *self, double effort)
{
    double now = clock_seconds();
    double seconds = (now - self->start) * effort / fmax(self->effort, LEAST_EFFORT_ALLOWED);
    return !interrupt_requested() && now < self->deadline &&
           now + seconds < self->deadline + SECONDS_OF_GRACE;
}

static void add_waiting(explorer *self, waiting_case next)
{
    self->waiting = alloc_grow(self->waiting, self->waiting_count, sizeof *self->waiting);
    self->waiting[self->waiting_count++] = next;
}

static bool add_blocks(explorer *self, size_t which, const observation *seen)
{
    uint64_t key = hash_text(which, "blocks");
    bool is_new = false;
    for (size_t i = 0; i < seen->block_count; i++)
        is_new |= corpus_add(&self->corpus, random_at(key, seen->blocks[i]), 0, &seen->shape);
    return is_new;
}

/* Operands that differ by one are a result of their own, since faults lie at boundaries. */
static bool add_comparisons(explorer *self, size_t which, const observation *seen)
{
    uint64_t family = hash_text(which, "comparisons");
    bool is_new = false;
    for (size_t i = 0; i < seen->comparison_count; i++) {
        const comparison *each = &seen->comparisons[i];
        for (relation is = 0; is < RELATION_COUNT; is++) {
            bool adjacent = llabs(each->left[is] - each->right[is]) == 1;
            if (each->relations >> is & 1)
                is_new |= corpus_add(&self->corpus, family,
                                     random_at(each->site, 2 * is + adjacent), &seen->shape);
        }
    }
    return is_new;
}

static void learn_from_pass(explorer *self, size_t which, const observation *seen,
                            const char *algorithm)
{
    bool code = corpus_add_algorithm(&self->corpus, which, algorithm, &seen->shape);
    code |= add_blocks(self, which, seen);
    bool result = add_comparisons(self, which, seen);
    if (code || result)
        add_waiting(self, (waiting_case){seen->shape, effort_of_case(&seen->shape, true) /
                                                          (code ? WORTH_OF_CODE : 1)});
}

bool explorer_probe(explorer *self, size_t which, const conv_problem *shape, observation *seen)
{
    fuzz_target *target = &self->targets[which];
    tracer_start(&target->tracer);
    trial only = {.where = target->probes % 2 ? AGAINST_LOWER : AGAINST_UPPER};
    runner *kernel = target->tracer.kernel;
    int64_t cases_tried = kernel->cases_tried;
    outcome result = verify_alone(&self->work->verifier, kernel, shape, &only, 0).outcome;
    kernel->cases_tried = cases_tried; /* the first cases get more calls, and this is none */
    *seen = tracer_collect(&target->tracer, shape);
    bool failed = status_is_failure(result.status), taken = status_has_run(result.status);
    target->probes += taken;
    self->effort += taken ? effort_of_probe(shape) : effort_of_refusal();
    self->hangs += result.status == STATUS_TIMEOUT;
    goals_add(&target->goals, seen, failed);
    if (result.status == STATUS_PASS)
        learn_from_pass(self, which, seen, result.algorithm);
    if (failed && hash_map_is_new(&self->failed_shapes, hash_bytes(0, shape, sizeof *shape)))
        add_waiting(self, (waiting_case){*shape, 0, alloc_copy(&result, 1, sizeof result), which});
    else
        outcome_free(&result);
    return taken;
}

bool explorer_learn(explorer *self, const candidate *candidates)
{
    const conv_problem *shape = candidates->problem;
    bool ran = false;
    for (size_t i = 0; i < self->work->backends.count; i++) {
        const outcome *result = &candidates[i].outcome;
        ran |= status_has_run(result->status);
        if (result->status == STATUS_PASS)
            corpus_add_algorithm(&self->corpus, i, result->algorithm, shape);
    }
    self->effort += ran ? effort_of_case(shape, explorer_is_tracing(self)) : effort_of_refusal();
    return ran;
}

const waiting_case *explorer_peek(const explorer *self)
{
    const waiting_case *best = NULL;
    for (size_t i = 0; i < self->waiting_count; i++)
        if (!best || self->waiting[i].effort < best->effort)
            best = &self->waiting[i];
    return best;
}

waiting_case explorer_take(explorer *self)
{
    size_t index = (size_t)(explorer_peek(self) - self->waiting);
    waiting_case taken = self->waiting[index];
    self->waiting[index] = self->waiting[--self->waiting_count];
    return taken;
}
