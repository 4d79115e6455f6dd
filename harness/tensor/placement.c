#include "tensor/placement.h"

#include "base/numbers.h"
#include "tensor/poison.h"

#include <unistd.h>

enum { HOST_ALIGNMENT = 64 };

size_t placed_span(size_t bytes)
{
    return round_up(bytes, (size_t)getpagesize());
}

size_t placed_offset(size_t bytes, placement where)
{
    return where == AGAINST_LOWER ? 0 : placed_span(bytes) - round_up(bytes, HOST_ALIGNMENT);
}

void placed_poison_slack(void *pages, size_t bytes, placement where, uint32_t pattern)
{
    size_t start = placed_offset(bytes, where), end = start + bytes;
    poison_fill(pages, start, pattern, 0);
    poison_fill((char *)pages + end, placed_span(bytes) - end, pattern, end);
}
