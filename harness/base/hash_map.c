#include "base/hash_map.h"

#include "base/alloc.h"

#define uthash_malloc(bytes) alloc_zeroed(1, bytes)
#define HASH_FUNCTION(key, bytes, hash) ((hash) = (unsigned)random_at(*(const uint64_t *)(key), 0))
#include <uthash.h>

struct hash_entry {
    uint64_t key;
    size_t number, uses;
    UT_hash_handle hh;
};

static struct hash_entry *find(const hash_map *map, uint64_t key)
{
    struct hash_entry *entry;
    HASH_FIND(hh, map->entries, &key, sizeof key, entry);
    return entry;
}

static struct hash_entry *find_or_add(hash_map *map, uint64_t key)
{
    struct hash_entry *entry = find(map, key);
    if (!entry) {
        entry = alloc_zeroed(1, sizeof *entry);
        *entry = (struct hash_entry){.key = key, .number = map->count++};
        HASH_ADD(hh, map->entries, key, sizeof key, entry);
    }
    return entry;
}

size_t hash_map_add(hash_map *map, uint64_t key)
{
    return find_or_add(map, key)->number;
}

size_t hash_map_find(const hash_map *map, uint64_t key)
{
    const struct hash_entry *entry = find(map, key);
    return entry ? entry->number : KEY_ABSENT;
}

bool hash_map_is_new(hash_map *map, uint64_t key)
{
    size_t before = map->count;
    return hash_map_add(map, key) == before;
}

size_t hash_map_count(hash_map *map, uint64_t key)
{
    return ++find_or_add(map, key)->uses;
}

void hash_map_free(hash_map *map)
{
    struct hash_entry *entry = map->entries;
    HASH_CLEAR(hh, map->entries);
    for (struct hash_entry *next; entry; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
    map->count = 0;
}
