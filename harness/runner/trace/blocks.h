/* All the traced blocks of a library, with those that were reached. */
#ifndef RUNNER_TRACE_BLOCKS_H
#define RUNNER_TRACE_BLOCKS_H

#include "runner/trace/trace.h"

#include <stddef.h>

typedef struct {
    uint64_t address; /* of a byte at the block's start, within the library */
    bool reached;
} code_block;

/* Start from {0}, and free `items`. */
typedef struct {
    code_block *items;
    size_t count;
    size_t lead_bytes; /* a block may start this far before its address */
} block_list;

/* Those of the places that lie in the library. */
void blocks_add(block_list *self, const traced_library *library, const uint32_t *places,
                size_t count, bool reached);

/* Sorts them, and keeps one of each. Where the compiler has listed no blocks, it finds the rest by
 * their calls to the callback. False if the list may still lack some. */
bool blocks_complete(block_list *self, const char *path);

#endif
