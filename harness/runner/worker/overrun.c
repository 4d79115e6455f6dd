#include "runner/worker/overrun.h"

#include "base/numbers.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *watched_page;
static size_t page_bytes;

void overrun_repeat(server *self, const violation *found)
{
    page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size_t bytes = self->buffers[found->buffer].bytes, span = round_up(bytes, page_bytes);
    size_t whole = span + 2 * page_bytes;
    char *before = mmap(NULL, whole, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (before == MAP_FAILED)
        return;
    void *pointers[BUFFER_COUNT] = {0};
    for (int id = 0; id < BUFFER_COUNT; id++) {
        guarded_open(&self->buffers[id]);
        pointers[id] = self->buffers[id].pages ? guarded_data(&self->buffers[id]) : NULL;
    }
    char *start = before + page_bytes, *after = start + span;
    if (pointers[found->buffer] && mprotect(start, span, PROT_READ | PROT_WRITE) == 0) {
        pointers[found->buffer] =
            memcpy(found->offset < 0 ? start : after - bytes, pointers[found->buffer], bytes);
        watched_page = found->offset < 0 ? before : after;
        convrig_call call = server_call(self, pointers);
        self->backend->run(&call, &self->plan);
        watched_page = NULL;
    }
    munmap(before, whole);
}

bool overrun_is_elsewhere(const void *address)
{
    return watched_page && (uintptr_t)address - (uintptr_t)watched_page >= page_bytes;
}
