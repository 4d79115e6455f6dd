#include "base/shared_memory.h"

#include "base/numbers.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool shared_memory_reserve(shared_memory *memory, size_t bytes, error *err)
{
    if (bytes <= memory->capacity)
        return true;
    int fd = memory->pages ? memory->fd : memfd_create("convrig", MFD_CLOEXEC);
    if (memory->pages)
        munmap(memory->pages, memory->capacity);
    *memory = (shared_memory){0};
    /* Allocating now turns a shortage into an error here, and not a SIGBUS in a kernel. */
    bool sized = fd >= 0 && TEMP_FAILURE_RETRY(fallocate(fd, 0, 0, (off_t)bytes)) == 0;
    if (!sized && errno == EOPNOTSUPP)
        sized = ftruncate(fd, (off_t)bytes) == 0;
    void *pages = sized
                      ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0)
                      : MAP_FAILED;
    if (pages != MAP_FAILED) {
        *memory = (shared_memory){pages, bytes, fd};
        return true;
    }
    error_set(err, "cannot get %s of shared memory: %s%s", text_bytes((double)bytes).text,
              strerror(errno), errno == EFBIG ? " (ulimit -f limits it too)" : "");
    if (fd >= 0)
        close(fd);
    return false;
}

void shared_memory_trim(shared_memory *memory)
{
    if (memory->capacity > 256 * MIB)
        shared_memory_free(memory);
}

void shared_memory_free(shared_memory *memory)
{
    if (memory->pages) {
        munmap(memory->pages, memory->capacity);
        close(memory->fd);
    }
    *memory = (shared_memory){0};
}
