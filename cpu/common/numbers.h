/* Integer helpers for cutting work into pieces. */
#ifndef CPU_COMMON_NUMBERS_H
#define CPU_COMMON_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

/* From `begin` up to, and not including, `end`. */
typedef struct {
    int64_t begin, end;
} range;

static inline int64_t min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return max(low, min(value, high));
}

/* Divides and rounds up. If `total` is zero or negative, so is the result. */
static inline int64_t ceil_div(int64_t total, int64_t size)
{
    return (total + size - 1) / size;
}

static inline int64_t round_up(int64_t value, int64_t multiple)
{
    return ceil_div(value, multiple) * multiple;
}

static inline int64_t length(range of)
{
    return of.end - of.begin;
}

static inline bool within(range of, int64_t value)
{
    return value >= of.begin && value < of.end;
}

/* Cuts `total` into `count` ranges whose lengths differ by one at most, and returns range
 * `index`. */
static inline range partition(int64_t total, int64_t count, int64_t index)
{
    int64_t least = total / count, longer = total % count;
    int64_t begin = index * least + min(index, longer);
    return (range){begin, begin + least + (index < longer)};
}

#endif
