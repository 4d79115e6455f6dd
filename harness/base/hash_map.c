#include "base/hash_map.h"

#include "base/alloc.h"

#include <stdlib.h>

struct key_slot {
    uint64_t key;
    size_t ordinal; /* from 1; 0 in a free slot */
};

static struct key_slot *slot_for(const hash_map *table, uint64_t key)
{
    size_t at = key % table->capacity;
    while (table->slots[at].ordinal && table->slots[at].key != key)
        at = (at + 1) % table->capacity;
    return &table->slots[at];
}

static void grow(hash_map *table)
{
    hash_map old = *table;
    table->capacity = 2 * old.capacity + 15;
    table->slots = alloc_zeroed(table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].ordinal)
            *slot_for(table, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

size_t hash_map_add(hash_map *table, uint64_t key)
{
    if (2 * table->count >= table->capacity)
        grow(table);
    struct key_slot *slot = slot_for(table, key);
    if (!slot->ordinal)
        *slot = (struct key_slot){key, ++table->count};
    return slot->ordinal - 1;
}

size_t hash_map_find(const hash_map *table, uint64_t key)
{
    size_t ordinal = table->count ? slot_for(table, key)->ordinal : 0;
    return ordinal ? ordinal - 1 : KEY_ABSENT;
}

bool hash_map_is_new(hash_map *table, uint64_t key)
{
    size_t before = table->count;
    return hash_map_add(table, key) == before;
}

void hash_map_free(hash_map *table)
{
    free(table->slots);
    *table = (hash_map){0};
}
