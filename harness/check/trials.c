#include "check/trials.h"

#include "base/alloc.h"
#include "base/numbers.h"

enum { TINY_FLOPS = 1 << 17, SMALL_FLOPS = 1 << 23, SMALL_BYTES = 1 * MIB, SMALL_CASE_REPEATS = 4 };

enum { MOST_FLOPS_TO_EDIT_APART = 1 << 29 };

bool problem_is_small(const conv_problem *problem)
{
    double bytes = 0;
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        tensor blocked = tensor_describe(problem, id, CONVRIG_NC1HWC0);
        bytes += id == TENSOR_BIAS || problem_has(problem, id) ? (double)tensor_bytes(&blocked) : 0;
    }
    return problem_flops(problem) <= SMALL_FLOPS && bytes <= SMALL_BYTES;
}

static void add(trial_list *list, trial next)
{
    list->items[list->count++] = next;
}

/* A ReLU hides the negative sums. The same inputs with every sum negated show those. An
 * integer output needs the other placement too, for its other poison. */
static void add_negated(trial_list *list, const conv_problem *problem, trial of)
{
    of.data.negated = true;
    if (problem->activation || problem->output_dtype & INTEGER_TYPES)
        add(list, (trial){.data = of.data,
                          .where = of.where == AGAINST_UPPER ? AGAINST_LOWER : AGAINST_UPPER});
}

static void add_fill(trial_list *list, const conv_problem *problem, fill_kind kind)
{
    for (int round = 0; fill_applies(kind, problem) && round < fill_rounds(kind, problem);
         round++) {
        trial next = {.data = {.kind = kind, .round = round},
                      .where = (placement)(list->count % 2)};
        add(list, next);
        add_negated(list, problem, next);
    }
}

static const char other_threads[] = "with another thread count";
static const trial exact_trial = {.where = AGAINST_UPPER};
static const trial real_trial = {.data = {.kind = FILL_REAL}, .where = AGAINST_LOWER};

/* What an activation, an 8-bit output or declared math needs besides the exact fill. */
static void add_logic_fills(trial_list *list, const conv_problem *problem)
{
    add_negated(list, problem, exact_trial);
    add_fill(list, problem, FILL_SPARSE);
    add_fill(list, problem, FILL_THIN);
    add_fill(list, problem, FILL_KNEES);
    add_fill(list, problem, FILL_TAILS);
}

static void add_real_fill(trial_list *list, const conv_problem *problem, int repeats)
{
    trial real = real_trial;
    real.repeats = repeats;
    add_negated(list, problem, real);
    add(list, real);
}

static void add_range_fills(trial_list *list, const conv_problem *problem, fill_kind first)
{
    for (fill_kind kind = first; kind <= FILL_UNDERFLOW; kind++)
        add_fill(list, problem, kind);
    /* Integers must meet the ends of their types, in single products and in whole sums. */
    if (problem->dtype & INTEGER_TYPES) {
        add_fill(list, problem, FILL_SIGNS);
        add_fill(list, problem, FILL_NEGATIVE);
    }
}

/* The last trial with one thing changed, which shows state that a kernel keeps wrongly. */
static trial *add_change(trial_list *list, const char *change)
{
    const trial *last = &list->items[list->count - 1];
    add(list, (trial){.data = last->data, .where = last->where, .change = change});
    return &list->items[list->count - 1];
}

static void add_moves(trial_list *list)
{
    trial *next = add_change(list, "with new values at the same addresses");
    next->packs_twice = true;
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        next->data.versions[id]++;
    add_change(list, "with the same values at new addresses")->where = AGAINST_LOWER;
}

static void add_new_versions(trial_list *list, const conv_problem *problem)
{
    static const char *const changes[TENSOR_COUNT] = {
        "after only x changed",  "after only w changed",         "after only the bias changed",
        "after only dy changed", "after only the scale changed", "after only the residual changed"};
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        if (problem_reads(problem, id))
            add_change(list, changes[id])->data.versions[id]++;
}

static void add_edit(trial_list *list, tensor_id id)
{
    static const char *const changes[TENSOR_COUNT] = {
        "after only x changed, in two elements",
        "after only w changed, in two elements",
        "after only the bias changed, in two elements",
        "after only dy changed, in two elements",
        "after only the scale changed, in two elements",
        "after only the residual changed, in two elements"};
    add_change(list, changes[id])->data.edits[id]++;
}

static void add_edits(trial_list *list, const conv_problem *problem)
{
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        if (problem_reads(problem, id))
            add_edit(list, id);
}

/* One call for the data and the filter. A bias and a scale have their own, since they are often
 * cached with the filter. */
static void add_joint_edit(trial_list *list, const conv_problem *problem)
{
    const direction_roles *roles = problem_roles(problem);
    trial *next = add_change(list, "after two elements of each input changed");
    next->data.edits[roles->data] = next->data.edits[roles->filter] = 1;
    next->data.edits[TENSOR_RESIDUAL] = 1;
    if (problem->bias)
        add_edit(list, TENSOR_BIAS);
    if (problem->scale)
        add_edit(list, TENSOR_SCALE);
}

/* Data that a kernel may have a shortcut for. A tiny case gets all kinds, and any other a third. A
 * lone exception is for a shortcut that is taken after a look at only some of the data. */
static void add_special_data(trial_list *list, const conv_problem *problem, uint64_t seed, bool all)
{
    enum { SHARE_OF_KINDS = 3 };
    static const trial kinds[] = {
        {{FILL_ISOLATED}, .change = "on data that is nearly all zero"},
        {{FILL_PRUNED}, .change = "on a filter that is mostly zero"},
        {{FILL_CONSTANT}, .change = "on data that is one value throughout"},
        {{FILL_CONSTANT, .edits = {1, 0, 0, 1}},
         .change = "on data that is one value but for one element"},
        {{FILL_OUTLIER}, .change = "on data that is small and not negative but for one element"},
        {{FILL_SIGNS}, .change = "on inputs that are all 1 or -1"},
        {{FILL_BYTES}, .change = "on inputs that are integers of 8 bits"},
        {{FILL_UNEVEN}, .change = "on images and filters of very different sizes"},
        {{FILL_NEGATIVE}, .change = "on inputs that are all negative"},
        {{FILL_MOSTLY_ZERO_RANGE}, .change = "on data that is tiny and mostly zero"}};
    size_t chosen = fill_key(&(fill){0}, problem, TENSOR_X, seed) % SHARE_OF_KINDS;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if ((all || i % SHARE_OF_KINDS == chosen) && fill_applies(kinds[i].data.kind, problem) &&
            !fill_spans_type(kinds[i].data.kind, problem))
            add(list, kinds[i]);
}

static void add_thread_counts(trial_list *list, int own)
{
    static const int counts[] = {1, 2, 3, 7};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i] != own)
            add(list, (trial){.threads = counts[i], .change = other_threads});
}

static void add_small_trials(trial_list *list, const conv_problem *problem, trial_settings settings)
{
    bool tiny = problem_flops(problem) <= TINY_FLOPS;
    add_moves(list);
    if (tiny)
        add_new_versions(list, problem);
    add_edits(list, problem);
    add_logic_fills(list, problem);
    add_real_fill(list, problem, settings.repeats ? settings.repeats : SMALL_CASE_REPEATS);
    add_range_fills(list, problem, FILL_RANGE);
    add_fill(list, problem, FILL_MOSTLY_ZERO);
    add_special_data(list, problem, settings.seed, tiny);
    add_thread_counts(list, settings.threads);
    add(list, (trial){.data = {.kind = FILL_REAL, .versions = {1, 1, 1, 1, 1, 1}},
                      .where = AGAINST_UPPER,
                      .change = "in the real fill, on fresh values"});
}

/* Each call is dear here, so one has zeros, extreme values and another thread count at once. Unless
 * the case is to be timed it comes last, which saves planning for the run's own count again. */
static void add_large_trials(trial_list *list, const conv_problem *problem, trial_settings settings)
{
    bool has_range = fill_applies(FILL_MOSTLY_ZERO_RANGE, problem);
    trial unusual = {.data = {has_range ? FILL_MOSTLY_ZERO_RANGE : FILL_MOSTLY_ZERO},
                     .where = AGAINST_LOWER,
                     .threads =
                         settings.threads == 1 || settings.threads == 2 ? 3 : settings.threads - 1};
    (problem_flops(problem) <= MOST_FLOPS_TO_EDIT_APART ? add_edits : add_joint_edit)(list,
                                                                                      problem);
    add_logic_fills(list, problem);
    add_range_fills(list, problem, FILL_OVERFLOW);
    if (settings.timed)
        add(list, unusual);
    add_real_fill(list, problem, settings.repeats ? settings.repeats : 1);
    if (!settings.timed)
        add(list, unusual);
}

/* The exact and the real fill, and one more trial, whose kind differs from case to case. */
static void add_few_trials(trial_list *list, const conv_problem *problem, trial_settings settings)
{
    enum { EDIT_DATA, EDIT_FILTER, MOSTLY_ZERO, RANGE, THREADS, KINDS };
    const direction_roles *roles = problem_roles(problem);
    uint64_t drawn = fill_key(&(fill){0}, problem, TENSOR_X, settings.seed), kind = drawn % KINDS;
    if (kind == EDIT_DATA || kind == EDIT_FILTER)
        add_edit(list, kind == EDIT_DATA ? roles->data : roles->filter);
    else if (kind == THREADS)
        add(list, (trial){.threads = drawn / KINDS % 2 ? 3 : 7, .change = other_threads});
    else
        add_fill(list, problem, kind == RANGE ? FILL_RANGE : FILL_MOSTLY_ZERO);
    add_logic_fills(list, problem);
    add_real_fill(list, problem, settings.repeats);
}

trial_list trials_for(const conv_problem *problem, trial_settings settings)
{
    bool small = problem_is_small(problem);
    trial_list list = {{exact_trial}, 1};
    list.items[0].repeats = settings.repeats ? settings.repeats : small && !settings.few;
    list.items[0].open_ended = !settings.few;
    (settings.few ? add_few_trials
     : small      ? add_small_trials
                  : add_large_trials)(&list, problem, settings);
    return list;
}

trial_list trials_to_export(const conv_problem *problem)
{
    trial_list list = {{exact_trial}, 1};
    add_logic_fills(&list, problem);
    add_real_fill(&list, problem, 0);
    if (problem_is_small(problem))
        add_range_fills(&list, problem, FILL_RANGE);
    return list;
}

short_text trial_when(const trial *self)
{
    short_text threads = text_short("with %d thread%s", self->threads, text_plural(self->threads));
    if (self->change)
        return self->threads ? threads : text_short("%s", self->change);
    return text_short("in the %s fill%s%s", fill_name(&self->data).text, self->threads ? ", " : "",
                      self->threads ? threads.text : "");
}
