/* What a kernel that was built with -fsanitize-coverage has done since the trace was last cleared.
 * It lies in shared memory, so it outlives a crash. The kernel may also have overwritten it.
 *
 * A place is an address that is the same in every worker: the traced libraries are laid end to end,
 * and place 0 is none. */
#ifndef RUNNER_TRACE_TRACE_H
#define RUNNER_TRACE_TRACE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* Each table of slots is a hash table that is never more than half full. */
enum {
    MOST_TRACED_LIBRARIES = 16,
    MOST_BLOCKS = 1 << 17,
    BLOCK_SLOTS = 2 * MOST_BLOCKS,
    MOST_COMPARISONS = 1 << 14,
    COMPARISON_SLOTS = 2 * MOST_COMPARISONS,
};

typedef struct {
    char path[PATH_MAX];
    uint32_t first_place, size;
} traced_library;

/* Of the left operand to the right one. */
typedef enum { LESS, EQUAL, GREATER, RELATION_COUNT } relation;

typedef struct {
    uint64_t site; /* the place, and in the upper half 1 + the index of a switch's case */
    /* The closest operands in each relation, or 0. Of two, the larger number is the closer, so the
     * order in which threads come does not matter. */
    uint64_t closest[RELATION_COUNT];
} traced_comparison;

static inline uint64_t operands_pack(int32_t left, uint32_t distance)
{
    return (uint64_t)~distance << 32 | (uint32_t)left;
}

static inline int64_t operands_left(uint64_t packed)
{
    return (int32_t)packed;
}

static inline int64_t operands_distance(uint64_t packed)
{
    return (int64_t)(~packed >> 32);
}

typedef struct {
    uint32_t comparing; /* set by the program, since comparisons cost more than blocks */

    uint32_t library_count;
    traced_library libraries[MOST_TRACED_LIBRARIES];
    uint32_t listed_count; /* of all blocks, reached or not, where the compiler lists them */
    uint32_t listed[MOST_BLOCKS];

    uint32_t block_count, comparison_count;
    uint32_t used_blocks[MOST_BLOCKS], used_comparisons[MOST_COMPARISONS]; /* slots */
    uint32_t blocks[BLOCK_SLOTS];                                          /* places */
    traced_comparison comparisons[COMPARISON_SLOTS];
} trace;

#endif
