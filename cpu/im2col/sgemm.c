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
static bool has_small_kernels;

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

static void examine_library(void)
{
    const char *core = openblas_get_corename();
    has_small_kernels = strcasecmp(core, "SkylakeX") == 0 || strcasecmp(core, "Cooperlake") == 0 ||
                        strcasecmp(core, "SapphireRapids") == 0;
    max_callers = find_max_callers();
    sem_init(&free_buffers, 0, (unsigned)max_callers);
}

void sgemm_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, examine_library);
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

static void call_sgemm(sgemm_form form, int64_t rows, int64_t columns, int64_t depth, matrix a,
                       matrix b, matrix sums)
{
    cblas_sgemm(CblasRowMajor, form == SGEMM_ADDS_TRANSPOSED ? CblasTrans : CblasNoTrans,
                CblasNoTrans, (int)rows, (int)columns, (int)depth, 1, a.data, (int)a.stride, b.data,
                (int)b.stride, form == SGEMM_SETS ? 0.0F : 1.0F, sums.data, (int)sums.stride);
}

/* Each part is small enough that the library multiplies it without packing its operands. */
static void call_in_small_parts(sgemm_form form, int64_t rows, int64_t columns, int64_t depth,
                                matrix a, matrix b, matrix sums)
{
    enum { MOST_PRODUCTS = 1000000, KERNEL_ROWS = 6, KERNEL_COLUMNS = 64 };
    for (int64_t column = 0, width; column < columns; column += width) {
        /* A narrow remainder would be slow, so it shares the last two panels. */
        int64_t left = columns - column;
        width = left <= KERNEL_COLUMNS ? left : left <= 96 ? 48 : KERNEL_COLUMNS;
        int64_t step = max(MOST_PRODUCTS / (width * depth) / KERNEL_ROWS, 1) * KERNEL_ROWS;
        for (int64_t row = 0; row < rows; row += step)
            call_sgemm(form, min(step, rows - row), width, depth,
                       (matrix){a.data + row * a.stride, a.stride},
                       (matrix){b.data + column, b.stride},
                       (matrix){sums.data + row * sums.stride + column, sums.stride});
    }
}

void sgemm(sgemm_form form, int64_t rows, int64_t columns, int64_t depth, matrix a, matrix b,
           matrix sums)
{
    if (form == SGEMM_SETS && !has_small_kernels) {
        /* The other kernels would clear the sums row by row, which is slower. */
        memset(sums.data, 0, (size_t)(rows * sums.stride) * sizeof(float));
        form = SGEMM_ADDS;
    }
    while (sem_wait(&free_buffers) != 0 && errno == EINTR)
        continue;
    bool in_parts = has_small_kernels && form != SGEMM_ADDS_TRANSPOSED;
    (in_parts ? call_in_small_parts : call_sgemm)(form, rows, columns, depth, a, b, sums);
    sem_post(&free_buffers);
}
