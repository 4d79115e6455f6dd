#include "onednn/guarded.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

/* The outer part of a guard never opens, so that a runaway kernel crashes before it leaves. */
enum { GUARD = 32 << 20, NEVER_OPENED = 4 << 20, SLACK_PATTERN = 0xff };

typedef struct {
    const guarded *buffer;
    const char *address, *verb;
} access_outside;

static struct {
    const guarded *buffers[MAX_WATCHED];
    int count;
    size_t page;
    struct sigaction earlier_handler;
    atomic_bool hit;
    access_outside first;
} watch;

static size_t rounded(size_t bytes, size_t unit)
{
    return (size_t)round_up((int64_t)bytes, (int64_t)unit);
}

bool guarded_allocate(guarded *self, const char *name, size_t bytes)
{
    bool huge = suits_huge_pages(bytes);
    size_t page = huge ? HUGE_PAGE : (size_t)getpagesize();
    size_t page_bytes = rounded(bytes, page), range_bytes = page_bytes + page + 2 * (size_t)GUARD;
    *self = (guarded){name};
    char *start = mmap(NULL, range_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return false;
    char *pages = start + GUARD + (page - (uintptr_t)start % page) % page;
    *self = (guarded){name, start, pages, NULL, range_bytes, page_bytes};
    if (mprotect(pages, page_bytes, PROT_READ | PROT_WRITE) != 0)
        return false;
    if (huge)
        madvise(pages, page_bytes, MADV_HUGEPAGE);
    guarded_place(self, bytes, AT_THE_END);
    /* Pages that were never written are all one page, which would stay in the cache. */
    memset(self->data, 0, bytes);
    return true;
}

void guarded_free(guarded *self)
{
    if (self->range)
        munmap(self->range, self->range_bytes);
    *self = (guarded){0};
}

void guarded_place(guarded *self, size_t bytes, guarded_side side)
{
    self->bytes = bytes;
    self->data =
        self->pages + (side == AT_THE_END ? self->page_bytes - rounded(bytes, CACHE_LINE) : 0);
}

static size_t slack_of(const guarded *buffer)
{
    return rounded(buffer->bytes, CACHE_LINE) - buffer->bytes;
}

static void record(access_outside found)
{
    if (!atomic_exchange(&watch.hit, true))
        watch.first = found;
}

static const char *verb_of(const ucontext_t *context)
{
#ifdef __x86_64__
    enum { PAGE_FAULT_WRITE = 2 };
    return context->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WRITE ? "wrote" : "read";
#else
    (void)context;
    return "reached";
#endif
}

static bool open_page(const guarded *buffer, char *address)
{
    size_t within = (uintptr_t)address - (uintptr_t)buffer->range;
    return within >= NEVER_OPENED && within < buffer->range_bytes - NEVER_OPENED &&
           mprotect(address - within % watch.page, watch.page, PROT_READ | PROT_WRITE) == 0;
}

/* Any other fault comes again on return, and goes to the earlier handler. */
static void on_fault(int number, siginfo_t *info, void *context)
{
    for (int i = 0; i < watch.count; i++) {
        if (open_page(watch.buffers[i], info->si_addr)) {
            record((access_outside){watch.buffers[i], info->si_addr, verb_of(context)});
            return;
        }
    }
    sigaction(number, &watch.earlier_handler, NULL);
    if (info->si_code <= 0)
        raise(number); /* it was sent, so it would not come again */
}

void guarded_watch(guarded *const *buffers, int count)
{
    for (int i = 0; i < count; i++) {
        watch.buffers[i] = buffers[i];
        memset(buffers[i]->data + buffers[i]->bytes, SLACK_PATTERN, slack_of(buffers[i]));
    }
    watch.count = count;
    watch.page = (size_t)getpagesize();
    watch.hit = false;
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              &watch.earlier_handler);
}

static void check_and_zero_slack(const guarded *buffer)
{
    char *slack = buffer->data + buffer->bytes;
    for (size_t i = 0; i < slack_of(buffer); i++) {
        if ((unsigned char)slack[i] != SLACK_PATTERN)
            record((access_outside){buffer, slack + i, "wrote"});
        slack[i] = 0;
    }
}

bool guarded_watch_end(char *overrun, size_t size)
{
    sigaction(SIGSEGV, &watch.earlier_handler, NULL);
    for (int i = 0; i < watch.count; i++)
        check_and_zero_slack(watch.buffers[i]);
    if (!watch.hit)
        return false;
    const guarded *buffer = watch.first.buffer;
    ptrdiff_t offset = watch.first.address - buffer->data;
    snprintf(overrun, size, "%s %s of %s, at byte offset %td of %zu", watch.first.verb,
             offset < 0 ? "before the start" : "past the end", buffer->name, offset, buffer->bytes);
    return true;
}
