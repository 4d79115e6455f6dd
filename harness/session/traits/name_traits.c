#include "session/traits/name_traits.h"

#include "base/numbers.h"
#include "model/fields.h"
#include "render/terminal.h"
#include "session/traits/experiment.h"

#include <stdlib.h>

/* For each backend. A rerun costs a command or a GPU more, and --shrink asks for a long search. */
static const double SECONDS = 4, SECONDS_IF_COSTLY = 2, SECONDS_WITH_SHRINK = 30;

static const int64_t CHEAP_FLOPS = INT64_C(1) << 21, MOST_FLOPS = INT64_C(1) << 32;
static const double MOST_BYTES = 64 * MIB;

static int cheapest_first(const void *left, const void *right)
{
    int64_t a = problem_flops(left), b = problem_flops(right);
    return a != b ? (a > b) - (a < b) : memcmp(left, right, sizeof(conv_problem));
}

/* The fields in which it differs from the nearest of them. */
static int distance_to(const problem_list *chosen, const conv_problem *problem)
{
    int least = FIELD_COUNT;
    for (size_t i = 0; i < chosen->count; i++) {
        int differing = 0;
        for (const problem_field *field = problem_fields; field < problem_fields + FIELD_COUNT;
             field++)
            differing += field_get(field, problem) != field_get(field, &chosen->items[i]);
        least = differing < least ? differing : least;
    }
    return least;
}

/* `usable` is sorted. Prefers a case that costs little more than the cheapest. */
static const conv_problem *least_like(const problem_list *chosen, const problem_list *usable)
{
    int64_t affordable = max64(CHEAP_FLOPS, 4 * problem_flops(usable->items));
    const conv_problem *best = NULL;
    int farthest = 0;
    for (const conv_problem *each = usable->items; each < usable->items + usable->count; each++) {
        if (problem_flops(each) > affordable && (best || chosen->count > 1))
            break;
        int distance = distance_to(chosen, each);
        if (distance > farthest) {
            best = each;
            farthest = distance;
        }
    }
    return best;
}

/* The cheapest failing case, and those least like it. */
static problem_list choose_samples(const failure_list *failures)
{
    problem_list usable = {alloc_zeroed(failures->failed, sizeof(conv_problem))}, chosen = {0};
    for (const failed_case *each = failures->cases; each < failures->cases + failures->failed;
         each++)
        if (each->status != STATUS_TIMEOUT && problem_flops(&each->problem) <= MOST_FLOPS &&
            problem_bytes(&each->problem) <= MOST_BYTES)
            usable.items[usable.count++] = each->problem;
    qsort(usable.items, usable.count, sizeof *usable.items, cheapest_first);
    for (int i = 0; usable.count && i < MOST_SAMPLES; i++) {
        const conv_problem *next = least_like(&chosen, &usable);
        if (next)
            problem_list_add(&chosen, *next);
    }
    if (chosen.count)
        qsort(chosen.items, chosen.count, sizeof *chosen.items, cheapest_first);
    free(usable.items);
    return chosen;
}

static double seconds_for(const invocation *given, const runner *kernel)
{
    if (given->shrink || given->command == FUZZ)
        return SECONDS_WITH_SHRINK;
    return runner_is_resident(kernel) && kernel->memory == CONVRIG_HOST ? SECONDS
                                                                        : SECONDS_IF_COSTLY;
}

void name_traits(const invocation *given, verifier *verifying, runner *kernel,
                 failure_list *failures)
{
    /* A debugger should stop at the fault only once. */
    if (!failures->failed || failures->unrepeatable || kernel->in_process)
        return;
    progress_show(1, text_short("rerunning failures of %s", kernel->label).text);
    trait_list shared = traits_of(&failures->cases[0].problem);
    for (size_t i = 1; i < failures->failed; i++)
        trait_list_narrow(&shared, &failures->cases[i].problem);
    /* Shrinking has found more cases that fail. */
    for (size_t i = 0; i < failures->count; i++)
        trait_list_narrow(&shared, &failures->groups[i].problem);
    problem_list samples = choose_samples(failures);
    reruns runs = {verifying, kernel, clock_seconds() + seconds_for(given, kernel)};
    failures->traits = traits_prove(&runs, &samples, &shared);
    reruns_free(&runs);
    free(samples.items);
    free(shared.items);
}
