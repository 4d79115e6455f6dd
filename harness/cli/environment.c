/* Drops environment variables that libraries would act on as they load, before main runs.
 *
 * Google Benchmark takes BENCHMARK_* as flags. OpenMP's binding variables would pin this process to
 * one core, which would then be all that it, and each worker, may use. Its limits would
 * give a kernel fewer threads than it is told that it has. */
#include "base/alloc.h"

#include <stdbool.h>
#include <string.h>

static bool is_unwanted(const char *variable)
{
    static const char *const prefixes[] = {"BENCHMARK_",        "OMP_PROC_BIND=",
                                           "OMP_PLACES=",       "GOMP_CPU_AFFINITY=",
                                           "KMP_AFFINITY=",     "OMP_DYNAMIC=",
                                           "OMP_THREAD_LIMIT=", "OMP_MAX_ACTIVE_LEVELS=",
                                           "KMP_ALL_THREADS=",  "KMP_DEVICE_THREAD_LIMIT="};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static void clean_environment(int count, char **arguments, char **environment)
{
    (void)count, (void)arguments;
    char **kept = environment;
    for (; *environment; environment++)
        if (!is_unwanted(*environment))
            *kept++ = *environment;
    *kept = NULL;
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(int, char **,
                                                            char **) = clean_environment;
