/* A quick 64-bit hash that tells contents apart. It is no defence against a forger. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/numbers.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Continues `hash`, which starts at 0. */
static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t bytes)
{
    const char *at = data;
    uint64_t sum = 0, word;
    size_t index = 0;
    /* The words are mixed apart and summed, so that none waits for the one before. */
    for (; index < bytes / sizeof word; index++) {
        memcpy(&word, at + index * sizeof word, sizeof word);
        sum += random_at(word, index);
    }
    word = 0;
    memcpy(&word, at + index * sizeof word, bytes % sizeof word);
    return random_at(random_at(hash, bytes), sum + random_at(word, index));
}

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text));
}

static inline uint64_t hash_number(uint64_t hash, double number)
{
    return hash_bytes(hash, &number, isnan(number) ? 0 : sizeof number);
}

/* The same for texts that differ only in the case of ASCII letters. */
static inline uint64_t hash_ignoring_case(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = random_at(hash, (uint64_t)tolower((unsigned char)*text));
    return hash;
}

/* It starts with a letter, or a spreadsheet would take some for numbers. */
static inline short_text hash_name(uint64_t hash)
{
    return text_short("h%012" PRIx64, hash >> 16);
}

#endif
