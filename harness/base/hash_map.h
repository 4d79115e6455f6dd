/* A table that numbers hashes. At 64 bits, equal hashes are taken for equal contents. */
#ifndef BASE_HASH_MAP_H
#define BASE_HASH_MAP_H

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
} hash_map;

#define KEY_ABSENT SIZE_MAX

/* Keys are numbered from 0 as they first come, so a new one gets the old `count`. */
size_t hash_map_add(hash_map *table, uint64_t key);
size_t hash_map_find(const hash_map *table, uint64_t key);
/* Adds it, and says whether it was absent. */
bool hash_map_is_new(hash_map *table, uint64_t key);
void hash_map_free(hash_map *table);

#endif
