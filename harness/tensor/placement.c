#include "tensor/placement.h"

#include "base/numbers.h"
#include "tensor/poison.h"

#include <unistd.h>

enum { HOST_ALIGNMENT = 64 };

size_t placed_span(size_t bytes, size_t skew)
{
    return round_up(skew + bytes, (size_t)getpagesize());
}

size_t placed_offset(size_t bytes, size_t skew, placement where)
{
    size_t last_aligned = placed_span(bytes, skew) - round_up(skew + bytes, HOST_ALIGNMENT);
    return skew + (where == AGAINST_LOWER ? 0 : last_aligned);
}

void placed_poison_slack(void *pages, size_t bytes, size_t skew, placement where, uint32_t pattern)
{
    size_t start = placed_offset(bytes, skew, where), end = start + bytes;
    poison_fill(pages, start, pattern, 0);
    poison_fill((char *)pages + end, placed_span(bytes, skew) - end, pattern, end);
}
