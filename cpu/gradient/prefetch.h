/* Lists the inputs that an item will read next, so that they arrive while it multiplies. */
#ifndef CPU_GRADIENT_PREFETCH_H
#define CPU_GRADIENT_PREFETCH_H

#include "gradient/item.h"

/* Makes the item's queue these channels and filters of a chunk, at a pace that ends within so much
 * work. Both count through the groups. */
void prefetch_next(gradient_item *item, chunk pixels, range channels, range filters,
                   run_total work);

/* The same for the part's next group, or after its last for its first in the next chunk. */
void prefetch_after(gradient_item *item, int64_t group, chunk current, chunk next, run_total work);

#endif
