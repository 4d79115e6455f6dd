/* Host buffers between no-access pages. A buffer's address range is laid out as
 *
 *     guard, pages for AGAINST_UPPER, guard, guard, pages for AGAINST_LOWER, guard
 *
 * so any address in it tells which buffer was missed, by how much, or that it has moved. */
#include "runner/worker/server.h"

#include "base/numbers.h"
#include "tensor/poison.h"

#include <errno.h>
#include <sys/mman.h>

enum { SMALLEST_GUARD = 4 * MIB, LARGEST_GUARD = 256 * MIB };

static char *pages_at(const guarded_buffer *buffer, placement where)
{
    return buffer->range + where * (buffer->range_bytes / 2) + buffer->guard;
}

static void *no_access(void *address, size_t bytes)
{
    return mmap(address, bytes, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0), -1, 0);
}

static bool no_memory(const guarded_buffer *buffer, reply *answer)
{
    return reply_fail(answer, REPLY_NO_MEMORY, "cannot map a buffer of %s: %s",
                      text_bytes((double)buffer->bytes).text, strerror(errno));
}

static void set_access(guarded_buffer *buffer, bool closed)
{
    if (buffer->pages && buffer->closed != closed &&
        mprotect(buffer->pages, placed_span(buffer->bytes, buffer->skew),
                 closed ? PROT_NONE : PROT_READ | PROT_WRITE) == 0)
        buffer->closed = closed;
}

void guarded_close(guarded_buffer *buffer)
{
    set_access(buffer, true);
}

void guarded_open(guarded_buffer *buffer)
{
    set_access(buffer, false);
}

bool guarded_place(guarded_buffer *buffer, int fd, placement where, reply *answer)
{
    size_t span = placed_span(buffer->bytes, buffer->skew);
    if (!buffer->range) {
        buffer->guard = (size_t)min64(max64((int64_t)span, SMALLEST_GUARD), LARGEST_GUARD);
        buffer->range_bytes = 2 * (span + 2 * buffer->guard);
        void *range = no_access(NULL, buffer->range_bytes);
        if (range == MAP_FAILED)
            return no_memory(buffer, answer);
        buffer->range = range;
    }
    guarded_open(buffer);
    if (buffer->pages && buffer->where == where)
        return true;
    /* Moving the page tables is much quicker than making them again. Older kernels refuse. */
    void *pages = buffer->pages ? mremap(buffer->pages, span, span,
                                         MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP,
                                         pages_at(buffer, where))
                                : MAP_FAILED;
    if (buffer->pages && no_access(buffer->pages, span) == MAP_FAILED)
        return no_memory(buffer, answer);
    if (pages == MAP_FAILED)
        pages = mmap(
            pages_at(buffer, where), span, buffer->input ? PROT_READ : PROT_READ | PROT_WRITE,
            MAP_FIXED | MAP_POPULATE | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED), fd, 0);
    if (pages == MAP_FAILED)
        return no_memory(buffer, answer);
    buffer->pages = pages;
    buffer->where = where;
    if (!buffer->input)
        placed_poison_slack(pages, buffer->bytes, buffer->skew, where, buffer->slack_pattern);
    return true;
}

void *guarded_data(const guarded_buffer *buffer)
{
    return buffer->pages + placed_offset(buffer->bytes, buffer->skew, buffer->where);
}

bool guarded_report_write(const guarded_buffer *buffer, int id, violation_kind kind, int64_t offset,
                          reply *answer)
{
    answer->status = REPLY_VIOLATION;
    answer->violation = (violation){kind, ACCESS_WRITE, id, offset, (int64_t)buffer->bytes};
    return false;
}

bool guarded_check_slack(const guarded_buffer *buffer, int id, reply *answer)
{
    if (buffer->input)
        return true;
    size_t span = placed_span(buffer->bytes, buffer->skew);
    size_t start = placed_offset(buffer->bytes, buffer->skew, buffer->where),
           end = start + buffer->bytes;
    size_t changed = poison_find_change(buffer->pages, start, buffer->slack_pattern, 0);
    if (changed == start)
        changed =
            end + poison_find_change(buffer->pages + end, span - end, buffer->slack_pattern, end);
    return changed == span || guarded_report_write(buffer, id, VIOLATION_OUTSIDE,
                                                   (int64_t)changed - (int64_t)start, answer);
}

void guarded_free(guarded_buffer *buffer)
{
    if (buffer->range)
        munmap(buffer->range, buffer->range_bytes);
    *buffer = (guarded_buffer){0};
}

violation guards_explain(const guarded_buffer buffers[BUFFER_COUNT], const void *address)
{
    for (int id = 0; id < BUFFER_COUNT; id++) {
        const guarded_buffer *buffer = &buffers[id];
        uintptr_t within = (uintptr_t)address - (uintptr_t)buffer->range;
        if (!buffer->pages || within >= buffer->range_bytes)
            continue;
        placement where = within < buffer->range_bytes / 2 ? AGAINST_UPPER : AGAINST_LOWER;
        const char *data =
            pages_at(buffer, where) + placed_offset(buffer->bytes, buffer->skew, where);
        violation found = {.kind = VIOLATION_OUTSIDE,
                           .buffer = id,
                           .offset = (const char *)address - data,
                           .buffer_bytes = (int64_t)buffer->bytes};
        bool inside = found.offset >= 0 && found.offset < found.buffer_bytes;
        if (inside)
            found.kind = where != buffer->where ? VIOLATION_OLD_ADDRESS
                         : buffer->input        ? VIOLATION_INPUT
                                                : VIOLATION_LATE;
        else
            found.offset = (const char *)address - (const char *)guarded_data(buffer);
        return found;
    }
    return (violation){.kind = VIOLATION_WILD_ADDRESS, .offset = (int64_t)(uintptr_t)address};
}
