/* The guards that oneDNN's candidates are tried against. */
#include "shell.h"

#include "onednn/guarded.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Touches one byte from each of some threads, and returns what the watch says. */
static const char *touch(size_t bytes, guarded_side side, ptrdiff_t offset, bool write)
{
    static char overrun[128];
    guarded other, buffer;
    assert_true(guarded_allocate(&other, "x", 0) && guarded_allocate(&buffer, "y", bytes));
    guarded_place(&buffer, bytes, side);
    assert_int_equal((uintptr_t)buffer.data % 64, 0);
    volatile char *byte = buffer.data + offset;
    guarded_watch((guarded *[]){&other, &buffer}, 2);
#pragma omp parallel num_threads(3)
    if (write)
        *byte = 1;
    else
        (void)*byte;
    bool hit = guarded_watch_end(overrun, sizeof overrun);
    guarded_free(&other);
    guarded_free(&buffer);
    return hit ? overrun : "";
}

static void an_access_outside_is_named_and_survived(void **state)
{
    assert_string_equal(touch(100, AT_THE_END, 99, true), "");
    assert_string_equal(touch(100, AT_THE_START, 0, true), "");
    assert_string_equal(touch(100, AT_THE_END, 100, true),
                        "wrote past the end of y, at byte offset 100 of 100");
    assert_string_equal(touch(100, AT_THE_END, 128, false),
                        "read past the end of y, at byte offset 128 of 100");
    assert_string_equal(touch(100, AT_THE_START, -1, false),
                        "read before the start of y, at byte offset -1 of 100");
    /* These are on huge pages. */
    expect_text(touch(1 << 20, AT_THE_END, 1 << 20, true), "wrote past the end");
    expect_text(touch(1 << 20, AT_THE_START, -1, true), "wrote before the start");
}

static void a_runaway_crashes_before_it_leaves_the_guard(void **state)
{
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(SIGSEGV, SIG_DFL);
        guarded buffer;
        if (!guarded_allocate(&buffer, "y", 64))
            _exit(1);
        guarded_watch((guarded *[]){&buffer}, 1);
        for (volatile char *at = buffer.data; at < buffer.range + buffer.range_bytes; at += 1 << 16)
            *at = 1;
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_access_outside_is_named_and_survived),
        cmocka_unit_test(a_runaway_crashes_before_it_leaves_the_guard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
