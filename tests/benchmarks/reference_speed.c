/* The fast reference as a share of the fp64 FMA peak. Each layer's samples alternate with samples
 * of the peak, so both meet the same noise. Usage: reference-speed CONFIG */
#include "base/numbers.h"
#include "config/config.h"
#include "reference.h"
#include "timing/statistics.h"
#include "worker/machine.h"

#include <math.h>
#include <stdlib.h>

enum { ROUNDS = 9, CHAINS = 12, STEPS = 4000000 };

/* Twelve independent chains keep two FMA units busy. Returns the operations done. */
#define DEFINE_PEAK(name, isa, lanes)                                                              \
    __attribute__((target(isa))) static double name(void)                                          \
    {                                                                                              \
        typedef double vector __attribute__((vector_size((lanes) * sizeof(double))));              \
        vector sums[CHAINS] = {0}, factor = {0};                                                   \
        for (int step = 0; step < STEPS; step++)                                                   \
            _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) __asm__ volatile(            \
                "vfmadd231pd %1, %1, %0" : "+v"(sums[i]) : "v"(factor));                           \
        return 2.0 * (lanes)*CHAINS * STEPS;                                                       \
    }

DEFINE_PEAK(peak_avx2, "avx2,fma", 4)
DEFINE_PEAK(peak_avx512, "avx512f", 8)

static double measure_peak(int threads)
{
    double start = clock_seconds(), flops = 0;
#pragma omp parallel num_threads(threads) reduction(+ : flops)
    flops += __builtin_cpu_supports("avx512f") ? peak_avx512() : peak_avx2();
    return flops / (clock_seconds() - start);
}

static double *random_array(const convrig_problem *problem, tensor_id id)
{
    int64_t dims[4];
    problem_dims(problem, id, dims);
    size_t count = (size_t)(dims[0] * dims[1] * dims[2] * dims[3]);
    double *values = alloc_zeroed(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (double)random_at(id, i) * 0x1p-63 - 1;
    return values;
}

static void measure(const conv_case *item, int threads, double *speed, double *share)
{
    const convrig_problem *problem = &item->problem;
    double *x = random_array(problem, TENSOR_X), *w = random_array(problem, TENSOR_W);
    double *y = random_array(problem, TENSOR_Y), speeds[ROUNDS], peaks[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        peaks[round] = measure_peak(threads);
        double start = clock_seconds();
        bool done = reference_fast(problem, &(reference_inputs){x, w, NULL, y}, y, threads);
        speeds[round] = done ? (double)problem_flops(problem) / (clock_seconds() - start) : NAN;
    }
    *speed = summarize(speeds, ROUNDS).median;
    *share = summarize_ratios(speeds, peaks, ROUNDS).median;
    free(x);
    free(w);
    free(y);
}

int main(int count, char **arguments)
{
    case_list cases = {0};
    machine host;
    error err;
    error_set(&err, "usage: reference-speed CONFIG, on a processor with FMA");
    if (count != 2 || !__builtin_cpu_supports("fma") || !machine_describe(0, &host, &err) ||
        !config_load(arguments[1], &(config_overrides){0}, &cases, NULL, &err))
        return error_print(&err, EXIT_BAD_INPUT);
    double log_speeds = 0, log_shares = 0;
    for (size_t i = 0; i < cases.count; i++) {
        double speed, share;
        measure(&cases.items[i], host.threads, &speed, &share);
        printf("%-28s %6.1f GFLOP/s  %3.0f%% of the peak\n", cases.items[i].name, 1e-9 * speed,
               100 * share);
        log_speeds += log(speed) / (double)cases.count;
        log_shares += log(share) / (double)cases.count;
    }
    printf("%-28s %6.1f GFLOP/s  %3.0f%% of the peak, on %d threads\n", "geometric mean",
           1e-9 * exp(log_speeds), 100 * exp(log_shares), host.threads);
    case_list_free(&cases);
    return 0;
}
