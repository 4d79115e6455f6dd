/* Prints what convrig makes of signal frames in Linux's form. qemu's own have no syndrome. */
#include "runner/worker/fault_context.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

static void print_access(uint32_t magic, uint64_t syndrome)
{
    static const char *const names[] = {"unknown", "read", "write"};
    const struct fpsimd_context vectors = {.head = {FPSIMD_MAGIC, sizeof vectors}};
    const struct esr_context record = {{magic, magic ? sizeof record : 0}, syndrome};
    ucontext_t context = {0};
    memcpy(context.uc_mcontext.__reserved, &vectors, sizeof vectors);
    memcpy(context.uc_mcontext.__reserved + sizeof vectors, &record, sizeof record);
    puts(names[fault_access(&context)]);
}

int main(void)
{
    print_access(ESR_MAGIC, 0x92000007); /* a load from a page that is not mapped */
    print_access(ESR_MAGIC, 0x92000047); /* a store to one */
    print_access(ESR_MAGIC, 0x82000007); /* a jump to one */
    print_access(0, 0);
    return 0;
}
