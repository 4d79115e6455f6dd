#include "tensor/poison.h"

#include "model/types.h"

#include <math.h>

/* The two payload bits after the quiet bit, which survive conversion to either 16-bit type. */
enum { QUIET_BIT = 1 << 22, KIND_SHIFT = 20 };

uint32_t poison_pattern(poison_kind kind, uint64_t type)
{
    if (kind == POISON_WORKSPACE)
        return UINT32_MAX;
    if (type & (INTEGER_TYPES | FP8_TYPES))
        return type & FP8_TYPES ? 0x7f7f7f7fu : 0x5b5b5b5bu;
    /* The low bits leave no byte zero, which a stray zero could not change. */
    if (type == CONVRIG_F32)
        return 0x7f837d53u | (uint32_t)kind << KIND_SHIFT;
    uint32_t word = type == CONVRIG_F16 ? 0x7c53u | (uint32_t)kind << (KIND_SHIFT - 13)
                                        : 0x7f83u | (uint32_t)kind << (KIND_SHIFT - 16);
    return word << 16 | word;
}

enum { BLOCK_WORDS = 1024 };

typedef struct {
    uint32_t words[BLOCK_WORDS + 1];
} block;

static const unsigned char *repeat(block *copies, uint32_t pattern, size_t phase)
{
    for (size_t i = 0; i <= BLOCK_WORDS; i++)
        copies->words[i] = pattern;
    return (const unsigned char *)copies->words + phase % 4;
}

static size_t next_step(size_t left)
{
    return left < 4 * BLOCK_WORDS ? left : 4 * BLOCK_WORDS;
}

void poison_fill(void *memory, size_t bytes, uint32_t pattern, size_t phase)
{
    block copies;
    const unsigned char *wanted = repeat(&copies, pattern, phase);
    for (size_t done = 0; done < bytes; done += next_step(bytes - done))
        memcpy((char *)memory + done, wanted, next_step(bytes - done));
}

size_t poison_find_change(const void *memory, size_t bytes, uint32_t pattern, size_t phase)
{
    block copies;
    const unsigned char *wanted = repeat(&copies, pattern, phase), *found = memory;
    for (size_t done = 0; done < bytes; done += next_step(bytes - done)) {
        if (memcmp(found + done, wanted, next_step(bytes - done)) == 0)
            continue;
        for (size_t i = 0;; i++)
            if (found[done + i] != wanted[i])
                return done + i;
    }
    return bytes;
}

poison_kind poison_in(float value, bool *untouched)
{
    uint32_t bits = convrig_float_bits(value);
    *untouched = !(bits & QUIET_BIT);
    if (!isnan(value))
        return POISON_NONE;
    poison_kind kind = (poison_kind)(bits >> KIND_SHIFT & 3);
    /* A GPU turns every NaN into 0x7fffffff, which says nothing of its source. */
    return kind == POISON_WORKSPACE && !signbit(value) ? POISON_NONE : kind;
}

bool is_value_of_pattern(double value, uint32_t pattern, uint64_t type)
{
    const union {
        uint32_t bits;
        float single;
        uint16_t half;
    } element = {pattern};
    return value == convrig_load_any(type, &element, 0);
}
