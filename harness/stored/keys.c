#include "stored/keys.h"

#include "base/alloc.h"

#include <stdlib.h>

struct key_slot {
    uint64_t key;
    size_t ordinal; /* from 1; 0 in a free slot */
};

static struct key_slot *slot_for(const key_table *table, uint64_t key)
{
    size_t at = key % table->capacity;
    while (table->slots[at].ordinal && table->slots[at].key != key)
        at = (at + 1) % table->capacity;
    return &table->slots[at];
}

static void grow(key_table *table)
{
    key_table old = *table;
    table->capacity = 2 * old.capacity + 15;
    table->slots = alloc_zeroed(table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].ordinal)
            *slot_for(table, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

size_t key_table_add(key_table *table, uint64_t key)
{
    if (2 * table->count >= table->capacity)
        grow(table);
    struct key_slot *slot = slot_for(table, key);
    if (!slot->ordinal)
        *slot = (struct key_slot){key, ++table->count};
    return slot->ordinal - 1;
}

size_t key_table_find(const key_table *table, uint64_t key)
{
    size_t ordinal = table->count ? slot_for(table, key)->ordinal : 0;
    return ordinal ? ordinal - 1 : KEY_ABSENT;
}

bool key_table_is_new(key_table *table, uint64_t key)
{
    size_t before = table->count;
    return key_table_add(table, key) == before;
}

void key_table_free(key_table *table)
{
    free(table->slots);
    *table = (key_table){0};
}
