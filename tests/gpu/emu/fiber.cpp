#include "fiber.h"

#include "sanitizer.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <sys/mman.h>
#include <ucontext.h>

namespace
{

/* Room for a sanitizer's report. The odd size spreads the stacks' tops over the cache's sets. */
constexpr size_t stack_bytes = 256 * 1024 + 1088;
constexpr size_t pool_bytes = stack_bytes * emu::most_threads;

char *stack_pool()
{
    static void *pool = mmap(nullptr, pool_bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pool == MAP_FAILED) {
        perror("emulator: mapping stacks");
        abort();
    }
    return static_cast<char *>(pool);
}

} // namespace

#if defined(__x86_64__)

/* swapcontext makes a system call for the signal mask, and is many times slower than this.
 * It ends in a jump: `ret` would be predicted to go where the last fiber called from. */
extern "C" void emu_switch_stacks(void **save, void *load);
asm(R"(
    .pushsection .text
    .type emu_switch_stacks, @function
emu_switch_stacks:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    pop %rax
    jmp *%rax
    .popsection
)");

static void *stack_pointers[emu::most_threads + 1];

void emu::fiber_reset(int fiber, void (*entry)())
{
    /* From the top: where a call would leave its return address, the entry, six registers. */
    auto *top = reinterpret_cast<uintptr_t *>(stack_pool() + (fiber + 1) * stack_bytes);
    top[-1] = 0;
    top[-2] = reinterpret_cast<uintptr_t>(entry);
    top[-3] = 0;
    stack_pointers[fiber] = top - 8;
}

static void switch_stacks(int from, int to)
{
    emu_switch_stacks(&stack_pointers[from], stack_pointers[to]);
}

#else

static ucontext_t contexts[emu::most_threads + 1];

void emu::fiber_reset(int fiber, void (*entry)())
{
    getcontext(&contexts[fiber]);
    contexts[fiber].uc_stack.ss_sp = stack_pool() + fiber * stack_bytes;
    contexts[fiber].uc_stack.ss_size = stack_bytes;
    makecontext(&contexts[fiber], entry, 0);
}

static void switch_stacks(int from, int to)
{
    swapcontext(&contexts[from], &contexts[to]);
}

#endif

void emu::fiber_switch(int from, int to)
{
    if constexpr (under_asan) {
        /* ASan is told that the whole pool is one stack, which spares a call on every switch. */
        if (from == host_fiber) {
            static void *fake_stacks[2];
            const void *host_bottom;
            size_t host_bytes;
            __sanitizer_start_switch_fiber(&fake_stacks[0], stack_pool(), pool_bytes);
            __sanitizer_finish_switch_fiber(fake_stacks[1], &host_bottom, &host_bytes);
            switch_stacks(from, to);
            __sanitizer_start_switch_fiber(&fake_stacks[1], host_bottom, host_bytes);
            __sanitizer_finish_switch_fiber(fake_stacks[0], nullptr, nullptr);
            return;
        }
    }
    if (from != to)
        switch_stacks(from, to);
}

void emu::fiber_switch_threads(int from, int to)
{
    switch_stacks(from, to);
}

void emu::fiber_forget_stacks()
{
    if constexpr (under_asan)
        __asan_unpoison_memory_region(stack_pool(), pool_bytes);
}
