/* Where a buffer lies within its pages: against the guard page after it, or the one before. */
#ifndef TENSOR_PLACEMENT_H
#define TENSOR_PLACEMENT_H

#include <stddef.h>
#include <stdint.h>

typedef enum { AGAINST_UPPER, AGAINST_LOWER } placement;

/* A buffer takes whole pages. Within them it starts `skew` bytes past an aligned offset, with slack
 * around it. */
size_t placed_span(size_t bytes, size_t skew);
size_t placed_offset(size_t bytes, size_t skew, placement where);
void placed_poison_slack(void *pages, size_t bytes, size_t skew, placement where, uint32_t pattern);

#endif
