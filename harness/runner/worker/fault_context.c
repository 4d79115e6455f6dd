#include "runner/worker/fault_context.h"

#include <signal.h>
#include <string.h>

#if defined(__x86_64__)

access_kind fault_access(const ucontext_t *context)
{
    enum { PAGE_FAULT_WRITE = 2 };
    return context->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WRITE ? ACCESS_WRITE : ACCESS_READ;
}

uintptr_t fault_stack_pointer(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

#elif defined(__aarch64__)

/* Linux puts the exception syndrome register among the records that follow the registers. An
 * emulator may leave it out. */
access_kind fault_access(const ucontext_t *context)
{
    enum { CLASS_SHIFT = 26, CLASS_MASK = 0x3f, DATA_ABORT = 0x24, WRITE_NOT_READ = 1 << 6 };
    const unsigned char *records = context->uc_mcontext.__reserved;
    struct esr_context found;
    for (size_t at = 0; at + sizeof found <= sizeof context->uc_mcontext.__reserved;
         at += found.head.size) {
        memcpy(&found, records + at, sizeof found);
        if (found.head.magic == ESR_MAGIC && (found.esr >> CLASS_SHIFT & CLASS_MASK) == DATA_ABORT)
            return found.esr & WRITE_NOT_READ ? ACCESS_WRITE : ACCESS_READ;
        if (!found.head.size)
            break;
    }
    return ACCESS_UNKNOWN;
}

uintptr_t fault_stack_pointer(const ucontext_t *context)
{
    return context->uc_mcontext.sp;
}

#else

access_kind fault_access(const ucontext_t *context)
{
    (void)context;
    return ACCESS_UNKNOWN;
}

uintptr_t fault_stack_pointer(const ucontext_t *context)
{
    (void)context;
    return 0;
}

#endif
