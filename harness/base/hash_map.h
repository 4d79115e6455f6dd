/* Numbers hashes in the order that they first come, so that values can live in a plain array.
 * At 64 bits, equal hashes are taken for equal contents. */
#ifndef BASE_HASH_MAP_H
#define BASE_HASH_MAP_H

#include "base/hash.h"

/* Start from {0}. */
typedef struct {
    struct hash_entry *entries;
    size_t count;
} hash_map;

#define KEY_ABSENT SIZE_MAX

/* Returns the key's number, which for a new one is the old `count`. */
size_t hash_map_add(hash_map *map, uint64_t key);
size_t hash_map_find(const hash_map *map, uint64_t key);
/* Adds it, and says whether it was absent. */
bool hash_map_is_new(hash_map *map, uint64_t key);
/* Adds it, and returns how often it has now been counted. */
size_t hash_map_count(hash_map *map, uint64_t key);
void hash_map_free(hash_map *map);

#endif
