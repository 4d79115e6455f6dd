#include "session/fuzz/corpus.h"

#include "base/alloc.h"
#include "session/fuzz/effort.h"

#include <stdlib.h>

/* A note may hold a time or an address, and then there is no end to its values. */
enum { MOST_WORDINGS = 256, MOST_VALUES = 64 };
static const double CHEAP = 1e6;

typedef struct corpus_entry {
    conv_problem shape;
    double effort, uses; /* a use is a shape with the feature, or a pick */
    size_t family;
    bool is_algorithm;
} corpus_entry;

static uint64_t feature_of(uint64_t family, uint64_t member)
{
    return random_at(random_at(family, 0), member);
}

bool corpus_add(corpus *self, uint64_t family, uint64_t member, const conv_problem *shape)
{
    size_t count = self->features.count, families = self->families.count;
    size_t index = hash_map_add(&self->features, feature_of(family, member));
    double effort = effort_of_case(shape, false);
    if (index < count) {
        /* The shape is often replaced, so that mutation wanders over all that have the feature. */
        corpus_entry *known = &self->entries[index];
        known->uses++;
        if (effort <= fmax(known->effort, CHEAP) && random_between(&self->random, 0, 1)) {
            known->shape = *shape;
            known->effort = effort;
        }
        return false;
    }
    size_t number = hash_map_add(&self->families, family);
    if (number == families) {
        self->family_sizes = alloc_grow(self->family_sizes, families, sizeof *self->family_sizes);
        self->family_sizes[number] = 0;
    }
    self->family_sizes[number]++;
    self->entries = alloc_grow(self->entries, count, sizeof *self->entries);
    self->entries[index] = (corpus_entry){*shape, effort, 1, number};
    return true;
}

static bool has_room(const corpus *self, uint64_t family, uint64_t member, size_t most)
{
    size_t number = hash_map_find(&self->families, family);
    return number == KEY_ABSENT || self->family_sizes[number] < most ||
           hash_map_find(&self->features, feature_of(family, member)) != KEY_ABSENT;
}

static uint64_t hash_without_numbers(uint64_t hash, const char *text)
{
    for (; *text; text++)
        if (!isdigit((unsigned char)*text))
            hash = random_at(hash, (unsigned char)*text);
    return hash;
}

/* Each number of a wording is a family. One that names a variant has few values, which then weigh
 * more than the many of one that follows the shape. */
static void add_numbers(corpus *self, uint64_t family, const char *note, const conv_problem *shape)
{
    for (char *end; (note = strpbrk(note, "0123456789")); note = end) {
        uint64_t value = strtoull(note, &end, 10);
        uint64_t magnitude = ~(uint64_t)__builtin_clzll(value | 1);
        family = random_at(family, 1);
        corpus_add(self, family, has_room(self, family, value, MOST_VALUES) ? value : magnitude,
                   shape);
    }
}

bool corpus_add_algorithm(corpus *self, size_t backend, const char *note, const conv_problem *shape)
{
    uint64_t family = hash_text(backend, "algorithms");
    uint64_t wording = hash_without_numbers(family, note);
    if (!has_room(self, family, wording, MOST_WORDINGS))
        return false;
    bool is_new = corpus_add(self, family, wording, shape);
    if (is_new)
        self->entries[self->features.count - 1].is_algorithm = true;
    add_numbers(self, wording, note, shape);
    return is_new;
}

static double weight_of(const corpus *self, const corpus_entry *entry, bool by_rarity)
{
    double weight = 1 / ((double)self->family_sizes[entry->family] * fmax(entry->effort, CHEAP));
    return by_rarity ? weight / (entry->uses * entry->uses) : entry->is_algorithm ? weight : 0;
}

conv_problem corpus_pick(corpus *self)
{
    /* The common paths have faults too, so at times each algorithm is as likely as the next. */
    bool by_rarity = random_between(&self->random, 0, 3);
    corpus_entry *entry = self->entries, *last = entry + self->features.count - 1;
    double total = 0;
    for (const corpus_entry *each = entry; each <= last; each++)
        total += weight_of(self, each, by_rarity);
    double left = total * (double)random_between(&self->random, 0, INT32_MAX - 1) / INT32_MAX;
    while (entry < last && (left -= weight_of(self, entry, by_rarity)) >= 0)
        entry++;
    entry->uses++;
    return entry->shape;
}

void corpus_free(corpus *self)
{
    hash_map_free(&self->features);
    hash_map_free(&self->families);
    free(self->entries);
    free(self->family_sizes);
}
