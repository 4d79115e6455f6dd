#include "render/traits.h"

#include "base/alloc.h"
#include "base/numbers.h"

#include <convrig/layout.h>

#include <math.h>
#include <stdlib.h>

enum { MOST_TRAITS = 64, MOST_NAMED = 2 };

typedef struct {
    const char *name;
    bool holds;
} trait;

struct trait_set {
    uint64_t traits;
    int64_t cases;
};

/* The later wins a tie, so the narrower trait comes after the wider. */
static size_t list_traits(const conv_problem *p, trait *out)
{
    const trait all[] = {
        {"f32", p->dtype == CONVRIG_F32},
        {"a 16-bit type", p->dtype != CONVRIG_F32},
        {"f16", p->dtype == CONVRIG_F16},
        {"bf16", p->dtype == CONVRIG_BF16},
        {"an f32 output of 16-bit inputs", p->output_dtype != p->dtype},
        {"a bias", p->bias},
        {"no bias", p->direction == CONVRIG_FORWARD && !p->bias},
        {"more than one image", p->n > 1},
        {"groups", p->groups > 1},
        {"one channel in each group", p->groups > 1 && p->groups == p->c},
        {"a stride", p->height.stride > 1 || p->width.stride > 1},
        {"unequal strides", p->height.stride != p->width.stride},
        {"dilation", p->height.dilation > 1 || p->width.dilation > 1},
        {"unequal dilations", p->height.dilation != p->width.dilation},
        {"padding",
         p->height.pad_before || p->height.pad_after || p->width.pad_before || p->width.pad_after},
        {"opposite sides padded unequally",
         p->height.pad_before != p->height.pad_after || p->width.pad_before != p->width.pad_after},
        {"unequal top and left padding", p->height.pad_before != p->width.pad_before},
        {"a 1x1 filter", p->height.filter == 1 && p->width.filter == 1},
        {"a filter larger than 1x1", p->height.filter > 1 || p->width.filter > 1},
        {"a 3x3 filter", p->height.filter == 3 && p->width.filter == 3},
        {"a filter that is not square", p->height.filter != p->width.filter},
        {"an input that is not square", p->height.input != p->width.input},
        {"input channels that are no multiple of 16", p->c / p->groups % CONVRIG_C0},
        {"output channels that are no multiple of 16", p->k % CONVRIG_C0},
        {"more than 16 input channels", p->c > CONVRIG_C0},
        {"more than 16 output channels", p->k > CONVRIG_C0},
        {"more than 65,535 output pixels", p->n * p->height.output * p->width.output > UINT16_MAX},
        {"a ReLU", p->activation == CONVRIG_RELU},
        {"the direction forward", p->direction == CONVRIG_FORWARD},
        {"a backward direction", p->direction != CONVRIG_FORWARD},
        {"the direction backward_data", p->direction == CONVRIG_BACKWARD_DATA},
        {"the direction backward_weights", p->direction == CONVRIG_BACKWARD_WEIGHTS},
    };
    _Static_assert(COUNT_OF(all) <= MOST_TRAITS, "the counts hold every trait");
    memcpy(out, all, sizeof all);
    return COUNT_OF(all);
}

void traits_add(trait_counts *counts, const conv_problem *problem, bool failed)
{
    trait traits[MOST_TRAITS];
    uint64_t set = 0;
    for (size_t i = 0, count = list_traits(problem, traits); i < count; i++)
        set |= (uint64_t)traits[i].holds << i;
    if (failed) {
        counts->shared_by_failed = counts->failed++ ? counts->shared_by_failed & set : set;
        return;
    }
    size_t known = counts->sets.count, index = hash_map_add(&counts->sets, set);
    if (index == known) {
        counts->of_passed = alloc_grow(counts->of_passed, known, sizeof *counts->of_passed);
        counts->of_passed[index] = (struct trait_set){set};
    }
    counts->of_passed[index].cases++;
    counts->passed++;
}

static int64_t passed_with_all(const trait_counts *counts, uint64_t set)
{
    int64_t found = 0;
    for (size_t i = 0; i < counts->sets.count; i++)
        found += (counts->of_passed[i].traits & set) == set ? counts->of_passed[i].cases : 0;
    return found;
}

/* Takes the trait that rules out the most passing cases, and then another among those left. */
short_text traits_most_telling(const trait_counts *counts, int64_t *passed_with)
{
    trait traits[MOST_TRAITS];
    size_t count = list_traits(&(conv_problem){.groups = 1}, traits);
    short_text names = {""};
    uint64_t chosen = 0;
    *passed_with = counts->passed;
    for (int named = 0; named < MOST_NAMED; named++) {
        size_t best = 0;
        int64_t fewest = *passed_with;
        for (size_t i = 0; i < count; i++) {
            int64_t left = counts->shared_by_failed >> i & 1
                               ? passed_with_all(counts, chosen | UINT64_C(1) << i)
                               : INT64_MAX;
            best = left <= fewest ? i : best;
            fewest = min64(fewest, left);
        }
        double fraction =
            (double)(counts->failed + fewest) / (double)(counts->failed + *passed_with);
        if (pow(fraction, (double)counts->failed) > 0.01)
            break; /* the failures might all have it by chance */
        text_append(names.text, sizeof names.text, "%s%s", named ? " and " : "", traits[best].name);
        chosen |= UINT64_C(1) << best;
        *passed_with = fewest;
    }
    return names;
}

void traits_free(trait_counts *counts)
{
    hash_map_free(&counts->sets);
    free(counts->of_passed);
}
