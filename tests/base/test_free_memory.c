/* Free memory, on a made-up /proc and /sys. */
#include "unit.h"

#include "base/free_memory.h"

static void free_memory_is_the_least_of_machine_and_cgroups(void **state)
{
    expect_exit(0, "mkdir -p proc/self sys/fs/cgroup/{job/step,memory/old}");
    write_file("proc/meminfo", "MemTotal: 99 kB\nMemAvailable:   10 kB\n");
    write_file("proc/self/cgroup", "4:memory:/old\n0::/job/step\n");
    write_file("sys/fs/cgroup/job/step/memory.max", "max\n");
    assert_true(free_memory_bytes_under(".") == 10240);
    write_file("sys/fs/cgroup/job/memory.max", "8000\n");
    write_file("sys/fs/cgroup/job/memory.current", "5000\n");
    write_file("sys/fs/cgroup/job/memory.stat", "anon 1\ninactive_file 300\nactive_file 20\n");
    assert_true(free_memory_bytes_under(".") == 3320);
    write_file("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "2000\n");
    write_file("sys/fs/cgroup/memory/old/memory.usage_in_bytes", "500\n");
    assert_true(free_memory_bytes_under(".") == 1500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(free_memory_is_the_least_of_machine_and_cgroups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
