/* A table that numbers hashes. At 64 bits, equal hashes are taken for equal contents. */
#ifndef STORED_KEYS_H
#define STORED_KEYS_H

#include "base/hash.h"

#include <math.h>

static inline uint64_t hash_number(uint64_t hash, double number)
{
    return hash_bytes(hash, &number, isnan(number) ? 0 : sizeof number);
}

/* Start from {0}. */
typedef struct {
    struct key_slot *slots;
    size_t count, capacity;
} key_table;

#define KEY_ABSENT SIZE_MAX

/* Keys are numbered from 0 as they first come, so a new one gets the old `count`. */
size_t key_table_add(key_table *table, uint64_t key);
size_t key_table_find(const key_table *table, uint64_t key);
/* Adds it, and says whether it was absent. */
bool key_table_is_new(key_table *table, uint64_t key);
void key_table_free(key_table *table);

#endif
