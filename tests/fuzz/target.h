/* What the fuzz targets share. A target aborts when a property does not hold. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include "base/files.h"
#include "base/text.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((visibility("default"))) int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *property)
{
    if (!holds) {
        fprintf(stderr, "does not hold: %s\n", property);
        abort();
    }
}

/* A file in memory that holds the bytes until the next call. */
static inline short_text path_holding(const void *data, size_t size)
{
    static int fd = -1;
    if (fd < 0)
        fd = memfd_create("input", MFD_CLOEXEC);
    require(ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0 && write_fully(fd, data, size),
            "the input can be stored");
    return text_short("/proc/self/fd/%d", fd);
}

#endif
