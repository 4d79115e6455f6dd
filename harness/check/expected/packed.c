/* The exact fill's sums are small integers, which take a fraction of a double. So several filters
 * can share one, each in its own range of bits, and a smaller convolution does the work of all. */
#include "check/expected/method.h"

#include "base/numbers.h"
#include "tensor/tensor.h"

#include <math.h>

/* Unpacking rounds by adding 1.5 * 2^52, which works for magnitudes below 2^51. */
enum { USABLE_BITS = 51 };

/* Filter i shares a double with those at i + slots, i + 2 slots and so on. */
typedef struct {
    int bits;
    int64_t slots;
    int threads;
} packing;

/* A product is at most 4 and the bias at most 2. One more bit holds the sign. */
static int bits_of_a_sum(const conv_problem *problem)
{
    return ilogb(4 * (double)problem_reduction(problem) + 2) + 2;
}

int packed_ways(const conv_problem *problem)
{
    return USABLE_BITS / bits_of_a_sum(problem);
}

WIDE_VECTORS static void pack_stretch(const double *from, int64_t step, int64_t ways, int bits,
                                      int64_t length, double *restrict to)
{
    const double shift = (double)(INT64_C(1) << bits);
    memset(to, 0, (size_t)length * sizeof *to);
    for (int64_t way = ways - 1; way >= 0; way--)
        for (int64_t i = 0; i < length; i++)
            to[i] = to[i] * shift + from[way * step + i];
}

/* Takes the lowest `bits` of each double for one filter after another. It overwrites `from`. */
WIDE_VECTORS static void unpack_stretch(double *restrict from, int64_t step, int64_t ways, int bits,
                                        int64_t length, double *to)
{
    const double shift = 1 / (double)(INT64_C(1) << bits), rounder = 0x1.8p52;
    for (int64_t way = 0; way < ways; way++) {
        for (int64_t i = 0; i < length; i++) {
            double scaled = from[i] * shift, rest = scaled + rounder - rounder;
            to[way * step + i] = (scaled - rest) / shift;
            from[i] = rest;
        }
    }
}

static void convert(const packing *how, axis_view plain, double *unpacked, double *packed,
                    bool packs)
{
    /* Each outer index has `whole` values, which pack into `line` doubles. The filters may not
     * divide evenly, so only the first `tail` doubles hold `ways` values, and the rest one fewer.
     */
    int64_t line = how->slots * plain.inners, whole = plain.length * plain.inners;
    int64_t ways = divide_up(whole, line), tail = whole - (ways - 1) * line;
#pragma omp parallel for collapse(2) num_threads(how->threads)
    for (int64_t outer = 0; outer < plain.outers; outer++) {
        for (int64_t first = 0; first < line; first += BLOCK_VALUES) {
            int64_t end = min64(first + BLOCK_VALUES, line);
            for (int64_t at = first, length; at < end; at += length) {
                length = (at < tail ? min64(end, tail) : end) - at;
                double *one = unpacked + outer * whole + at, *all = packed + outer * line + at;
                if (packs)
                    pack_stretch(one, line, ways - (at >= tail), how->bits, length, all);
                else
                    unpack_stretch(all, line, ways - (at >= tail), how->bits, length, one);
            }
        }
    }
}

bool reference_packed(const conv_problem *problem, const double *const in[TENSOR_COUNT],
                      double *const spares[TENSOR_COUNT], double *out, int threads)
{
    const direction_roles *roles = problem_roles(problem);
    conv_dim along = roles->across_filters;
    packing how = {bits_of_a_sum(problem),
                   divide_up(problem_size(problem, along), packed_ways(problem)), threads};
    const double *packed[TENSOR_COUNT] = {0};
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        if (!problem_reads(problem, id))
            continue;
        packed[id] = id == roles->data ? in[id] : spares[id];
        if (id != roles->data)
            convert(&how, problem_view(problem, id, along), (double *)in[id], spares[id], true);
    }
    conv_problem reduced = *problem;
    problem_set_size(&reduced, along, how.slots);
    convrig_problem plain = abi_problem(&reduced);
    reference_inputs inputs = as_reference_inputs(packed);
    if (!reference_fast(&plain, &inputs, spares[roles->output], threads))
        return false;
    convert(&how, problem_view(problem, roles->output, along), out, spares[roles->output], false);
    return true;
}
