#include "im2col/sgemm.h"

#include "common/numbers.h"

#include <cblas.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_BUFFERS = 50 };

static int max_callers;
static sem_t free_buffers;

/* Each call takes a packing buffer from a table of max(50, 2 * MAX_THREADS), and OpenBLAS crashes
 * when the table runs out. Its own threads may hold MAX_THREADS of the buffers, even while idle.
 *
 * The serial build names no MAX_THREADS. It takes buffers without a lock, so two callers can get
 * the same one. The library is asked at run time, as it may not be the build that was linked. */
static int find_max_callers(void)
{
    static const char key[] = "MAX_THREADS=";
    const char *setting = strstr(openblas_get_config(), key);
    int64_t threads = setting ? strtol(setting + strlen(key), NULL, 10) : 0;
    return threads > 0 ? (int)(max(MIN_BUFFERS, 2 * threads) - threads) : 1;
}

static void set_limit(void)
{
    max_callers = find_max_callers();
    sem_init(&free_buffers, 0, (unsigned)max_callers);
}

void sgemm_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_limit);
    openblas_set_num_threads(1);
}

void sgemm_describe(int threads, char *text, size_t size)
{
    int parallel = openblas_get_parallel();
    const char *build = parallel == OPENBLAS_SEQUENTIAL ? "serial"
                        : parallel == OPENBLAS_OPENMP   ? "OpenMP"
                                                        : "pthread";
    char limit[64] = "";
    if (max_callers == 1)
        snprintf(limit, sizeof limit, ", so sgemm runs under a lock");
    else if (threads > max_callers)
        snprintf(limit, sizeof limit, ", so sgemm runs on %d threads at a time", max_callers);
    snprintf(text, size, "%.15s %s, %s build%s", openblas_get_config(), openblas_get_corename(),
             build, limit);
}

void sgemm(bool transposed, int64_t rows, int64_t columns, int64_t depth, matrix a, matrix b,
           matrix sums)
{
    while (sem_wait(&free_buffers) != 0 && errno == EINTR)
        continue;
    cblas_sgemm(CblasRowMajor, transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, (int)rows,
                (int)columns, (int)depth, 1, a.data, (int)a.stride, b.data, (int)b.stride, 1,
                sums.data, (int)sums.stride);
    sem_post(&free_buffers);
}
