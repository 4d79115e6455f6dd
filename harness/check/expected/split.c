#include "check/expected/split.h"

enum { SMALLEST_PARALLEL_WORK = 1 << 25 };

double *expected_take(expected_output *self, int64_t count)
{
    self->used += (size_t)count;
    return self->arena + self->used - count;
}

int expected_threads(const expected_output *self, int64_t work)
{
    return work < SMALLEST_PARALLEL_WORK ? 1 : self->threads;
}
