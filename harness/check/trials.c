#include "check/trials.h"

#include "base/alloc.h"
#include "base/numbers.h"

enum { SMALL_FLOPS = 1 << 23, SMALL_BYTES = 1 * MIB, SMALL_CASE_REPEATS = 4 };

/* Whether the extra passes and guards cost next to nothing. */
static bool problem_is_small(const conv_problem *problem)
{
    double bytes = 0;
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        tensor blocked = tensor_describe(problem, id, CONVRIG_NC1HWC0);
        bytes += (double)tensor_bytes(&blocked);
    }
    return problem_flops(problem) <= SMALL_FLOPS && bytes <= SMALL_BYTES;
}

static void add(trial_list *list, trial next)
{
    list->items[list->count++] = next;
}

/* A ReLU hides the negative sums. The same inputs with every sum negated show those. */
static void add_negated(trial_list *list, const conv_problem *problem, trial of)
{
    of.data.negated = true;
    if (problem->activation)
        add(list, (trial){.data = of.data,
                          .where = of.where == AGAINST_UPPER ? AGAINST_LOWER : AGAINST_UPPER});
}

static void add_pass(trial_list *list, const conv_problem *problem, fill_kind kind)
{
    for (int round = 0; fill_applies(kind, problem) && round < fill_rounds(kind, problem);
         round++) {
        trial next = {.data = {.kind = kind, .round = round},
                      .where = (placement)(list->count % 2)};
        add(list, next);
        add_negated(list, problem, next);
    }
}

/* State that a kernel keeps wrongly shows when one thing changes and the rest stays. */
static void add_single_changes(trial_list *list, const conv_problem *problem)
{
    static const char *const changes[TENSOR_COUNT] = {
        "after only x changed", "after only w changed", "after only the bias changed",
        "after only dy changed"};
    trial next = {.where = AGAINST_UPPER, .change = "with new values at the same addresses"};
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        next.data.versions[id]++;
    add(list, next);
    next.where = AGAINST_LOWER;
    next.change = "with the same values at new addresses";
    add(list, next);
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        next.data.versions[id]++;
        next.change = changes[id];
        if (problem_reads(problem, id))
            add(list, next);
    }
}

static void add_thread_counts(trial_list *list, int own)
{
    static const int counts[] = {1, 2, 3, 7};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i] != own)
            add(list, (trial){.threads = counts[i], .change = "with another thread count"});
}

trial_list trials_for(const conv_problem *problem, int threads, int repeats)
{
    bool small = problem_is_small(problem);
    trial real = {.data = {.kind = FILL_REAL},
                  .where = AGAINST_LOWER,
                  .repeats = repeats ? repeats
                             : small ? SMALL_CASE_REPEATS
                                     : 1};
    trial_list list = {0};
    add(&list, (trial){.where = AGAINST_UPPER, .repeats = repeats ? repeats : small});
    if (small)
        add_single_changes(&list, problem);
    add_negated(&list, problem, list.items[0]);
    add_pass(&list, problem, FILL_SPARSE);
    add_pass(&list, problem, FILL_THIN);
    add_negated(&list, problem, real);
    add(&list, real);
    if (small) {
        for (fill_kind kind = FILL_RANGE; kind <= FILL_UNDERFLOW; kind++)
            add_pass(&list, problem, kind);
        add_thread_counts(&list, threads);
        add(&list, (trial){.data = {.kind = FILL_REAL, .versions = {1, 1, 1, 1}},
                           .where = AGAINST_UPPER,
                           .change = "in the real pass, on fresh values"});
    }
    return list;
}

short_text trial_when(const trial *self)
{
    if (self->threads)
        return text_short("with %d thread%s", self->threads, text_plural(self->threads));
    return self->change ? text_short("%s", self->change)
                        : text_short("in the %s pass", fill_name(&self->data).text);
}
