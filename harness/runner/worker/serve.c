#include "runner/worker/serve.h"

#include "base/process.h"
#include "runner/trace/record.h"
#include "runner/worker/fault_context.h"
#include "runner/worker/overrun.h"
#include "runner/worker/server.h"
#include "runner/worker/stack.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

static server self;
static struct sigaction earlier_handlers[NSIG];

static violation describe_fault(const siginfo_t *info, const ucontext_t *context)
{
    if (info->si_code == SI_KERNEL)
        return (violation){.kind = VIOLATION_MISALIGNED};
    violation found = guards_explain(self.buffers, info->si_addr);
    found.access = fault_access(context);
    enum { RED_ZONE = 4096 };
    /* Other threads' stacks lie among other mappings, where a far address proves nothing. */
    uintptr_t largest_frame = gettid() == getpid() ? 1 << 30 : 1 << 16;
    uintptr_t stack_pointer = fault_stack_pointer(context);
    if (stack_pointer && (uintptr_t)info->si_addr - stack_pointer + RED_ZONE < largest_frame &&
        found.kind == VIOLATION_WILD_ADDRESS)
        found.kind = VIOLATION_STACK;
    return found;
}

/* Tells the program which buffer was missed, and where, then dies as it would have without the
 * handler. */
static void report_fault(int number, siginfo_t *info, void *context)
{
    static atomic_flag reporting = ATOMIC_FLAG_INIT;
    static reply answer = {.status = REPLY_CRASHED};
    while (atomic_flag_test_and_set(&reporting))
        pause();
    if (info->si_code > 0) {
        if (number == SIGSEGV)
            answer.violation = describe_fault(info, context);
        record_counters();
        send(CHILD_SOCKET_FD, &answer, sizeof answer, MSG_NOSIGNAL);
        if (!self.python && !overrun_is_elsewhere(info->si_addr))
            stack_send(CHILD_SOCKET_FD);
    }
    sigaction(number, &earlier_handlers[number], NULL);
    if (info->si_code <= 0)
        raise(number); /* it was sent, so returning would not fault again */
}

static void set_up_process(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    fcntl(CHILD_SOCKET_FD, F_SETFD, FD_CLOEXEC);
    setvbuf(stdout, NULL, _IONBF, 0); /* a kernel's last words come out before it crashes */
    /* What becomes of its prints, as in a pipe to head, is not the kernel's doing. */
    signal(SIGTTOU, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    /* If memory runs out, losing this process costs one row. */
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
}

static void catch_faults(void)
{
    static char handler_stack[1 << 16];
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 &&
        present.ss_flags & SS_DISABLE) /* a sanitizer has its own */
        sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(
            faults[i],
            &(struct sigaction){.sa_sigaction = report_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
            &earlier_handlers[faults[i]]);
}

static void map_trace(int fd)
{
    void *memory = mmap(NULL, sizeof(trace), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    record_into(memory == MAP_FAILED ? NULL : memory);
}

void serve(python_hooks *python)
{
    self.python = python;
    set_up_process();
    if (!python)
        catch_faults();
    static request message;
    violation last_violation = {0};
    int fds[TENSOR_COUNT];
    for (bool first = true; protocol_receive(CHILD_SOCKET_FD, &message, fds); first = false) {
        if (message.kind == REQUEST_LOAD && fds[LOAD_FD_TRACE] >= 0)
            map_trace(fds[LOAD_FD_TRACE]);
        reply answer = {0};
        if (message.kind == REQUEST_REPEAT_OVERRUN)
            overrun_repeat(&self, &last_violation);
        else
            answer = server_answer(&self, &message, fds);
        /* After the first load, so that this handler runs before the one that writes Python's
         * traceback, which would lose the address. */
        if (python && first)
            catch_faults();
        last_violation = answer.violation;
        record_counters();
        answer.has_threads = count_threads() > 1;
        for (int id = 0; id < TENSOR_COUNT; id++)
            if (fds[id] >= 0)
                close(fds[id]);
        if (send(CHILD_SOCKET_FD, &answer, sizeof answer, MSG_NOSIGNAL) < 0)
            break;
    }
    server_release(&self);
}
