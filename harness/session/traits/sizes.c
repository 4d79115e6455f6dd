/* The traits that dispatchers and tiles turn on: a count over or under a power of two, or a
 * multiple of one, or not. */
#include "session/traits/trait.h"

#include "base/alloc.h"
#include "base/numbers.h"
#include "model/roles.h"

#include <inttypes.h>

enum { WIDEST_TILE = 64, LARGEST_POWER = 40 };

#define BIT(which) (1u << (which))
#define PLANE (BIT(SIZE_SLICES) | BIT(SIZE_ROWS) | BIT(SIZE_COLUMNS))
#define ANY_SIZE (BIT(SIZE_COUNT) - 1)

typedef struct {
    const char *noun, *rest; /* the plural's s goes between them */
    unsigned sizes;          /* that it may grow with */
    int least_power;         /* for a product of sizes, of the lowest threshold; else 0 */
    int64_t value;
} measure;

/* Its noun is NULL past the last. Smaller products come first, as the narrower traits. */
static measure measure_at(size_t row, const conv_problem *p)
{
    int64_t pixels = p->depth.output * p->height.output * p->width.output;
    const measure all[] = {
        {"input channel", "", BIT(SIZE_CHANNELS) | BIT(SIZE_GROUPS), 0, p->c},
        {"output channel", "", BIT(SIZE_FILTERS) | BIT(SIZE_GROUPS), 0, p->k},
        {"output column", "", BIT(SIZE_COLUMNS), 0, p->width.output},
        {"output row", "", BIT(SIZE_ROWS), 0, p->height.output},
        {"output depth slice", "", BIT(SIZE_SLICES), 0, p->depth.output},
        {"image", "", BIT(SIZE_IMAGES), 0, p->n},
        {"output pixel", " in an image", PLANE, 5, pixels},
        {"output pixel", " in all", PLANE | BIT(SIZE_IMAGES), 5, p->n * pixels},
        {"term", " in a sum", ANY_SIZE, 5, problem_reduction(p)},
        {"output", "", ANY_SIZE, 10, p->n * p->k * pixels},
        {"multiply-add", "", ANY_SIZE, 14, problem_flops(p) / 2},
    };
    return row < COUNT_OF(all) ? all[row] : (measure){0};
}

static bool is_over(const trait *self, const conv_problem *problem)
{
    return measure_at(self->row, problem).value > self->number;
}

static bool is_at_most(const trait *self, const conv_problem *problem)
{
    return !is_over(self, problem);
}

static bool is_multiple(const trait *self, const conv_problem *problem)
{
    return measure_at(self->row, problem).value % self->number == 0;
}

static bool is_no_multiple(const trait *self, const conv_problem *problem)
{
    return !is_multiple(self, problem);
}

static bool holds_at(const trait *self, const conv_problem *problem, size_id which, int64_t size)
{
    conv_problem changed = with_size(*problem, which, size);
    return trait_holds(self, &changed);
}

/* The largest size at which a count is no longer over its threshold, or 0. */
static int64_t size_at_threshold(const trait *self, const conv_problem *problem, size_id which)
{
    int64_t without = 0, with = size_of(problem, which);
    while (with - without > 1) {
        int64_t middle = without + (with - without) / 2;
        *(holds_at(self, problem, which, middle) ? &with : &without) = middle;
    }
    return without;
}

static void add_size(const conv_problem *problem, size_id which, int64_t size,
                     problem_list *variants)
{
    if (size > 0)
        problem_list_add(variants, with_size(*problem, which, size));
}

/* Where one factor of a product is not enough, it becomes 1 and the next is taken. */
static int64_t find_edge(const trait *self, conv_problem *problem, size_id *which)
{
    unsigned sizes = measure_at(self->row, problem).sizes;
    for (int tried = 0; tried < SIZE_COUNT; tried++, *which = (*which + 1) % SIZE_COUNT) {
        if (!(sizes & BIT(*which)))
            continue;
        int64_t edge = size_at_threshold(self, problem, *which);
        if (edge || !self->derived)
            return edge;
        *problem = with_size(*problem, *which, 1);
    }
    return 0;
}

/* Each way of varying starts far off, since one failure there rules out the whole family. The last
 * sizes keep the remainder in a tile, which a fault may need and a kernel may insist on. */
static void shrink_to_threshold(const trait *self, const conv_problem *original, size_id which,
                                problem_list *variants)
{
    conv_problem smaller = *original, *problem = &smaller;
    int64_t edge = find_edge(self, problem, &which), size = size_of(problem, which);
    if (!edge)
        return;
    add_size(problem, which, 1, variants);
    add_size(problem, which, edge, variants);
    add_size(problem, which, edge - 1, variants);
    for (int64_t tile = WIDEST_TILE / 4; tile <= WIDEST_TILE; tile *= 4)
        add_size(problem, which, size - divide_up(size - edge, tile) * tile, variants);
}

static void grow_past_threshold(const trait *self, const conv_problem *problem, size_id which,
                                problem_list *variants)
{
    int64_t size = size_of(problem, which), edge = size;
    while (holds_at(self, problem, which, edge))
        edge++;
    add_size(problem, which, divide_up(edge, WIDEST_TILE) * WIDEST_TILE, variants);
    add_size(problem, which, edge, variants);
    add_size(problem, which, edge + 1, variants);
}

static void leave_multiple(const trait *self, const conv_problem *problem, size_id which,
                           problem_list *variants)
{
    int64_t size = size_of(problem, which);
    add_size(problem, which, size + 1, variants);
    add_size(problem, which, size - 1, variants);
    add_size(problem, which, size + self->number / 2, variants);
}

static void reach_multiple(const trait *self, const conv_problem *problem, size_id which,
                           problem_list *variants)
{
    int64_t size = size_of(problem, which), above = divide_up(size, self->number) * self->number;
    add_size(problem, which, divide_up(size, WIDEST_TILE) * WIDEST_TILE, variants);
    add_size(problem, which, above, variants);
    add_size(problem, which, above - self->number, variants);
    add_size(problem, which, above + self->number, variants);
}

typedef struct {
    trait_kind common;
    void (*vary_size)(const trait *self, const conv_problem *problem, size_id which,
                      problem_list *variants);
} size_kind;

static void vary(const trait *self, const conv_problem *problem, problem_list *variants)
{
    unsigned sizes = measure_at(self->row, problem).sizes;
    for (size_id which = 0; which < SIZE_COUNT; which++)
        if (sizes & BIT(which) && has_size(problem, which))
            ((const size_kind *)self->kind)->vary_size(self, problem, which, variants);
}

/* In the order that they are tried. The flips of the last two make a case dearer. */
enum { OVER, MULTIPLE, NO_MULTIPLE, AT_MOST, KIND_COUNT };

static const size_kind kinds[KIND_COUNT] = {{{is_over, vary}, shrink_to_threshold},
                                            {{is_multiple, vary}, leave_multiple},
                                            {{is_no_multiple, vary}, reach_multiple},
                                            {{is_at_most, vary}, grow_past_threshold}};

/* A threshold is a power of two or one less, and the words give the power. */
static short_text words_for(const measure *of, int kind, int64_t number)
{
    short_text plural = text_short("%ss%s", of->noun, of->rest);
    if (number == 1)
        return text_short("%s one %s", kind == OVER ? "more than" : "only", of->noun);
    if ((kind == MULTIPLE || kind == NO_MULTIPLE) && number == 2)
        return text_short("an %s number of %s", kind == MULTIPLE ? "even" : "odd", plural.text);
    if (kind == NO_MULTIPLE)
        return text_short("%s that are no multiple of %" PRId64, plural.text, number);
    static const char *const relations[][2] = {[OVER] = {"more than", "at least"},
                                               [MULTIPLE] = {"a multiple of"},
                                               [AT_MOST] = {"at most", "fewer than"}};
    return text_short("%s %" PRId64 " %s", relations[kind][number % 2], number + number % 2,
                      plural.text);
}

static void offer(trait_list *list, const conv_problem *problem, size_t row, int kind,
                  int64_t number)
{
    measure of = measure_at(row, problem);
    trait_list_offer(list,
                     (trait){&kinds[kind].common, words_for(&of, kind, number),
                             FIRST_SIZE_FAMILY + (int)row * KIND_COUNT + kind, of.least_power > 0,
                             row, number},
                     problem);
}

static void offer_family(trait_list *list, const conv_problem *problem, size_t row, int kind)
{
    int least_power = measure_at(row, problem).least_power;
    for (int power = LARGEST_POWER; kind == OVER && power >= max64(least_power, 1); power--) {
        offer(list, problem, row, kind, INT64_C(1) << power);
        offer(list, problem, row, kind, (INT64_C(1) << power) - 1);
    }
    for (int64_t tile = 2; kind != OVER && !least_power && tile <= WIDEST_TILE; tile *= 2) {
        if (kind == AT_MOST)
            offer(list, problem, row, kind, tile - 1);
        if (kind != AT_MOST || tile < WIDEST_TILE)
            offer(list, problem, row, kind, kind == MULTIPLE ? 2 * WIDEST_TILE / tile : tile);
    }
}

void traits_add_sizes(trait_list *list, const conv_problem *problem)
{
    for (int kind = 0; kind < KIND_COUNT; kind++)
        for (size_t row = 0; measure_at(row, problem).noun; row++)
            if (measure_at(row, problem).sizes != BIT(SIZE_SLICES) || problem_is_3d(problem))
                offer_family(list, problem, row, kind);
}
