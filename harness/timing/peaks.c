#include "timing/peaks.h"

#include "base/free_memory.h"
#include "base/numbers.h"
#include "runner/worker/pinning.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Enough independent chains to hide an FMA's latency, and few enough for the registers. */
#ifdef __aarch64__
#include <sys/auxv.h>
enum { CHAINS = 24 };
#else
enum { CHAINS = 12 };
#endif

#ifdef __x86_64__
#include <cpuid.h>
#endif

enum { STEPS = 1 << 19, FMA_TRIALS = 12, COPY_TRIALS = 4 };

/* Defines a function that runs the chains and returns their FLOPs. The volatiles keep the compiler
 * from working them out. Each step negates a sum by adding to it, as Arm's FMA can only add to its
 * destination. */
#define DEFINE_FMA_LOOP(name, lanes, target)                                                       \
    target static double name(void)                                                                \
    {                                                                                              \
        typedef float vector __attribute__((vector_size(sizeof(float) * (lanes))));                \
        volatile float minus_two = -2;                                                             \
        vector factor = minus_two + (vector){0}, sums[CHAINS];                                     \
        for (int chain = 0; chain < CHAINS; chain++)                                               \
            sums[chain] = minus_two + factor;                                                      \
        for (int step = 0; step < STEPS; step++) {                                                 \
            _Pragma("GCC unroll 24") for (int chain = 0; chain < CHAINS; chain++) sums[chain] =    \
                sums[chain] * factor + sums[chain];                                                \
        }                                                                                          \
        for (int chain = 0; chain < CHAINS; chain++) {                                             \
            volatile vector result = sums[chain];                                                  \
            (void)result;                                                                          \
        }                                                                                          \
        return 2.0 * (lanes)*CHAINS * STEPS;                                                       \
    }

DEFINE_FMA_LOOP(fma_portable, 4, )
#ifdef __x86_64__
DEFINE_FMA_LOOP(fma_avx2, 8, __attribute__((target("avx2,fma"))))
DEFINE_FMA_LOOP(fma_avx512, 16, __attribute__((target("avx512f"))))
#endif

static double run_fma_loop(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return fma_avx512();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return fma_avx2();
#endif
    return fma_portable();
}

/* A thread's best, since noise only ever slows it. All run at once, as a kernel's would. */
static double best_flops(void)
{
    double best = 0;
#pragma omp barrier
    for (int trial = 0; trial < FMA_TRIALS; trial++) {
        double start = clock_seconds(), flops = run_fma_loop();
        best = fmax(best, flops / (clock_seconds() - start));
    }
    return best;
}

/* The threads share the memory's bandwidth, so a trial lasts until the slowest is done. */
static double best_bytes(char *own, size_t half)
{
    double best = 0;
    memset(own, 1, 2 * half);
    for (int trial = 0; trial < COPY_TRIALS; trial++) {
#pragma omp barrier
        double start = clock_seconds();
        memcpy(own + half, own, half);
#pragma omp barrier
        best = fmax(best, 2 * (double)half / (clock_seconds() - start));
    }
    return best;
}

peaks peaks_of_host(const machine *host)
{
    int cores = CPU_COUNT(&host->cpus);
    size_t half = round_up(2 * host->cache_bytes / (size_t)cores, 4096);
    size_t bytes = 2 * half * (size_t)cores;
    char *memory = (double)bytes < free_memory_bytes() / 2 ? aligned_alloc(4096, bytes) : NULL;
    if (memory)
        madvise(memory, bytes, MADV_HUGEPAGE);

    double flops = 0, traffic = 0;
#pragma omp parallel num_threads(cores) reduction(+ : flops, traffic)
    {
        cpu_set_t before;
        sched_getaffinity(0, sizeof before, &before);
        pin_self(&host->cpus, omp_get_thread_num());
        flops = best_flops();
        if (memory)
            traffic = best_bytes(memory + 2 * half * (size_t)omp_get_thread_num(), half);
        sched_setaffinity(0, sizeof before, &before);
    }
    free(memory);
    return (peaks){flops, traffic};
}

static double most_flops_a_cycle(bool narrow)
{
    /* Matrix units need at least three narrow products for one in f32. */
    double with_matrix_units = narrow ? 2048 : 512;
#ifdef __x86_64__
    enum { AMX_TILE = 1 << 24 };
    unsigned a, b, c, d;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(d & AMX_TILE))
        return (__builtin_cpu_supports("avx512f") ? 96 : 48) * (narrow ? 2 : 1);
#elif defined(__aarch64__)
    enum { SCALABLE_MATRIX_EXTENSION = 1 << 23 };
    /* The widest cores have six vector units, and BFMMLA does 32 FLOPs in each. */
    if (!(getauxval(AT_HWCAP2) & SCALABLE_MATRIX_EXTENSION))
        return narrow ? 256 : 96;
#endif
    return with_matrix_units;
}

peaks peaks_ceiling_of_host(const machine *host, size_t element_bytes)
{
    const double hertz = 6.5e9, bytes_a_cycle = 128;
    double cycles = hertz * CPU_COUNT(&host->cpus);
    return (peaks){cycles * most_flops_a_cycle(element_bytes < 4) * (element_bytes == 1 ? 2 : 1),
                   cycles * bytes_a_cycle};
}

double peaks_integer_speedup(void)
{
#ifdef __x86_64__
    enum { AVX_VNNI = 1 << 4 };
    unsigned a, b, c, d;
    /* Without VNNI, four products take three instructions, and only two of those multiply. */
    if (!__builtin_cpu_supports("avx512vnni") &&
        !(__get_cpuid_count(7, 1, &a, &b, &c, &d) && a & AVX_VNNI))
        return 2;
#elif defined(__aarch64__)
    if (!(getauxval(AT_HWCAP) & HWCAP_ASIMDDP))
        return 2;
#endif
    return 4;
}
