/* The fast reference in each direction, as a share of the fp64 FMA peak. A layer's samples
 * alternate with samples of the peak, so all meet the same noise.
 * Usage: reference-speed CONFIG BATCH */
#include "base/numbers.h"
#include "config/config.h"
#include "model/abi.h"
#include "model/roles.h"
#include "reference.h"
#include "runner/machine.h"
#include "timing/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { ROUNDS = 7, CHAINS = 12, STEPS = 4000000, DIRECTIONS = 3 };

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

static double *random_array(const conv_problem *problem, tensor_id id)
{
    size_t count = (size_t)problem_elements(problem, id);
    /* In huge pages, as the harness has them. */
    size_t bytes = round_up(count * sizeof(double), 2 * MIB);
    double *values = alloc_checked(aligned_alloc(2 * MIB, bytes));
    madvise(values, bytes, MADV_HUGEPAGE);
    for (size_t i = 0; i < count; i++)
        values[i] = (double)random_at(id, i) * 0x1p-63 - 1;
    return values;
}

static void measure(conv_problem problem, int threads, double shares[DIRECTIONS])
{
    double *arrays[TENSOR_COUNT] = {0}, *outputs[DIRECTIONS], speeds[DIRECTIONS][ROUNDS],
           peaks[ROUNDS];
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        arrays[id] = random_array(&problem, id);
    const reference_inputs in = {arrays[TENSOR_X], arrays[TENSOR_W], NULL, arrays[TENSOR_Y]};
    for (int round = 0; round < ROUNDS; round++) {
        peaks[round] = measure_peak(threads);
        for (int i = 0; i < DIRECTIONS; i++) {
            problem.direction = direction_names[i].value;
            convrig_problem plain = abi_problem(&problem);
            if (round == 0)
                outputs[i] = random_array(&problem, problem_output(&problem));
            double start = clock_seconds();
            bool done = reference_fast(&plain, &in, outputs[i], threads);
            speeds[i][round] =
                done ? (double)problem_flops(&problem) / (clock_seconds() - start) : NAN;
        }
    }
    for (int i = 0; i < DIRECTIONS; i++) {
        shares[i] = summarize_ratios(speeds[i], peaks, ROUNDS).median;
        free(outputs[i]);
    }
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        free(arrays[id]);
}

static void print_row(const char *name, const double shares[DIRECTIONS])
{
    printf("%-28s %7.0f%% %13.0f%% %16.0f%%\n", name, 100 * shares[0], 100 * shares[1],
           100 * shares[2]);
}

int main(int count, char **arguments)
{
    case_list cases = {0};
    machine host;
    error err;
    error_set(&err, "usage: reference-speed CONFIG BATCH, on a processor with FMA");
    config_overrides overrides = {.dtypes = CONVRIG_F32,
                                  .directions = CONVRIG_FORWARD,
                                  .batch = count == 3 ? strtol(arguments[2], NULL, 10) : 0};
    if (overrides.batch < 1 || !__builtin_cpu_supports("fma") ||
        !machine_describe(0, &host, &err) ||
        !config_load(arguments[1], &overrides, &cases, NULL, &err))
        return error_print(&err, EXIT_BAD_INPUT);
    printf("%-28s  forward  backward_data  backward_weights\n",
           text_short("of the peak, on %d threads", host.threads).text);
    double means[DIRECTIONS] = {1, 1, 1};
    for (size_t i = 0; i < cases.count; i++) {
        double shares[DIRECTIONS];
        measure(cases.items[i].problem, host.threads, shares);
        print_row(cases.items[i].name, shares);
        for (int j = 0; j < DIRECTIONS; j++)
            means[j] *= pow(shares[j], 1 / (double)cases.count);
    }
    print_row("geometric mean", means);
    case_list_free(&cases);
    return 0;
}
