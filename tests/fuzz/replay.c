/* Stands in for libFuzzer: gives the target each file, and seeded cuts and changes of it. */
#include "target.h"

#include "base/numbers.h"

#include <string.h>

enum { CHANGED_COPIES = 100 };

/* In a buffer of its exact size, so that the sanitizers see a read past the end. */
static void run_changed(const char *bytes, size_t length, random_stream *stream)
{
    int64_t last = (int64_t)length - 1;
    size_t kept =
        random_between(stream, 0, 3) ? length : (size_t)random_between(stream, 0, last) + 1;
    uint8_t *copy = memcpy(alloc_zeroed(kept, 1), bytes, kept);
    copy[random_between(stream, 0, (int64_t)kept - 1)] =
        (uint8_t)bytes[random_between(stream, 0, last)];
    LLVMFuzzerTestOneInput(copy, kept);
    free(copy);
}

int main(int count, char **paths)
{
    require(count > 1, "there are inputs");
    for (int i = 1; i < count; i++) {
        error err;
        size_t length;
        char *bytes = file_read(paths[i], MIB, &length, &err);
        require(bytes, err.message);
        fprintf(stderr, "%s\n", paths[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, length);
        random_stream stream = {.key = length};
        for (int copy = 0; length && copy < CHANGED_COPIES; copy++)
            run_changed(bytes, length, &stream);
        free(bytes);
    }
    return 0;
}
