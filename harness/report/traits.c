#include "report/traits.h"

#include "base/alloc.h"
#include "base/numbers.h"

#include <convrig/layout.h>

#include <math.h>

enum { MOST_TRAITS = 32, MOST_NAMED = 2 };

typedef struct {
    const char *name;
    bool holds;
} trait;

/* The later wins a tie, so the narrower trait comes after the wider. */
static size_t list_traits(const convrig_problem *p, trait *out)
{
    const trait all[] = {
        {"f32", p->needs & CONVRIG_F32},
        {"a 16-bit type", !(p->needs & CONVRIG_F32)},
        {"f16", p->needs & CONVRIG_F16},
        {"bf16", p->needs & CONVRIG_BF16},
        {"an f32 output of 16-bit inputs", p->needs & CONVRIG_F32_OUTPUT},
        {"a bias", p->needs & CONVRIG_BIAS},
        {"no bias", p->needs & CONVRIG_FORWARD && !(p->needs & CONVRIG_BIAS)},
        {"more than one image", p->n > 1},
        {"groups", p->groups > 1},
        {"one channel in each group", p->groups > 1 && p->groups == p->c},
        {"a stride", p->stride_h > 1 || p->stride_w > 1},
        {"unequal strides", p->stride_h != p->stride_w},
        {"dilation", p->dilation_h > 1 || p->dilation_w > 1},
        {"unequal dilations", p->dilation_h != p->dilation_w},
        {"padding", p->pad_top || p->pad_bottom || p->pad_left || p->pad_right},
        {"opposite sides padded unequally",
         p->pad_top != p->pad_bottom || p->pad_left != p->pad_right},
        {"unequal top and left padding", p->pad_top != p->pad_left},
        {"a 1x1 filter", p->r == 1 && p->s == 1},
        {"a filter larger than 1x1", p->r > 1 || p->s > 1},
        {"a 3x3 filter", p->r == 3 && p->s == 3},
        {"a filter that is not square", p->r != p->s},
        {"an input that is not square", p->h != p->w},
        {"input channels that are no multiple of 16", p->c / p->groups % CONVRIG_C0},
        {"output channels that are no multiple of 16", p->k % CONVRIG_C0},
        {"more than 16 input channels", p->c > CONVRIG_C0},
        {"more than 16 output channels", p->k > CONVRIG_C0},
        {"more than 65,535 output pixels", p->n * p->p * p->q > UINT16_MAX},
        {"a ReLU", p->needs & CONVRIG_RELU},
        {"the direction forward", p->needs & CONVRIG_FORWARD},
        {"a backward direction", !(p->needs & CONVRIG_FORWARD)},
        {"the direction backward_data", p->needs & CONVRIG_BACKWARD_DATA},
        {"the direction backward_weights", p->needs & CONVRIG_BACKWARD_WEIGHTS},
    };
    _Static_assert(COUNT_OF(all) <= MOST_TRAITS, "the counts hold every trait");
    memcpy(out, all, sizeof all);
    return COUNT_OF(all);
}

void traits_add(trait_counts *counts, const convrig_problem *problem, bool failed)
{
    trait traits[MOST_TRAITS];
    uint32_t set = 0;
    for (size_t i = 0, count = list_traits(problem, traits); i < count; i++)
        set |= (uint32_t)traits[i].holds << i;
    if (failed) {
        counts->shared_by_failed = counts->failed++ ? counts->shared_by_failed & set : set;
        return;
    }
    counts->of_passed = alloc_grow(counts->of_passed, (size_t)counts->passed, sizeof set);
    counts->of_passed[counts->passed++] = set;
}

static int64_t passed_with_all(const trait_counts *counts, uint32_t set)
{
    int64_t found = 0;
    for (int64_t i = 0; i < counts->passed; i++)
        found += (counts->of_passed[i] & set) == set;
    return found;
}

/* Takes the trait that rules out the most passing cases, and then another among those left. */
short_text traits_most_telling(const trait_counts *counts, int64_t *passed_with)
{
    trait traits[MOST_TRAITS];
    size_t count = list_traits(&(convrig_problem){.groups = 1}, traits);
    short_text names = {""};
    uint32_t chosen = 0;
    *passed_with = counts->passed;
    for (int named = 0; named < MOST_NAMED; named++) {
        size_t best = 0;
        int64_t fewest = *passed_with;
        for (size_t i = 0; i < count; i++) {
            int64_t left = counts->shared_by_failed >> i & 1
                               ? passed_with_all(counts, chosen | 1u << i)
                               : INT64_MAX;
            best = left <= fewest ? i : best;
            fewest = min64(fewest, left);
        }
        double fraction =
            (double)(counts->failed + fewest) / (double)(counts->failed + *passed_with);
        if (pow(fraction, (double)counts->failed) > 0.01)
            break; /* the failures might all have it by chance */
        text_append(names.text, sizeof names.text, "%s%s", named ? " and " : "", traits[best].name);
        chosen |= 1u << best;
        *passed_with = fewest;
    }
    return names;
}
