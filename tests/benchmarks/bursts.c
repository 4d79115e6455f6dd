/* A bad neighbour: it churns through 64 MiB for 5 to 200 ms, sleeps as long, and so on for ever. */
#include "base/alloc.h"
#include "base/numbers.h"

#include <unistd.h>

int main(void)
{
    enum { BYTES = 64 * MIB, CACHE_LINE = 64, LINES_BETWEEN_LOOKS = 4096 };
    volatile char *memory = alloc_zeroed(BYTES, 1);
    random_stream stream = {.key = (uint64_t)getpid()};
    for (size_t offset = 0;;) {
        double end = clock_seconds() + 1e-3 * (double)random_between(&stream, 5, 200);
        while (clock_seconds() < end)
            for (int line = 0; line < LINES_BETWEEN_LOOKS; line++)
                memory[offset = (offset + CACHE_LINE) % BYTES]++;
        usleep(1000 * (useconds_t)random_between(&stream, 5, 200));
    }
}
