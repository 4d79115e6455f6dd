/* Where a buffer lies within its pages: against the guard page after it, or the one before. */
#ifndef TENSOR_PLACEMENT_H
#define TENSOR_PLACEMENT_H

#include <stddef.h>
#include <stdint.h>

typedef enum { AGAINST_UPPER, AGAINST_LOWER } placement;

/* A buffer takes whole pages. Within them it starts at an aligned offset, with slack around it. */
size_t placed_span(size_t bytes);
size_t placed_offset(size_t bytes, placement where);
void placed_poison_slack(void *pages, size_t bytes, placement where, uint32_t pattern);

#endif
