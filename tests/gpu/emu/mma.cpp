/* ldmatrix and mma.sync. In the maps of PTX's fragments, g = lane / 4 and t = 2 * (lane % 4). */
#include "block.h"
#include "fiber.h"

#include <ptx.cuh>

#include <cstring>

namespace
{

using emu::lanes;

/* What each thread gave to the instruction that it waits at. */
struct {
    uint32_t a[emu::most_threads][4], b[emu::most_threads][2];
    float *sums[emu::most_threads];
    int32_t *integer_sums[emu::most_threads];
    uint32_t *matrices[emu::most_threads];
    uint32_t row_addresses[emu::most_threads];
} given;

/* The eight rows of a matrix are read in one pass if they lie in different banks. */
int extra_passes(const uint32_t *addresses)
{
    unsigned banks = 0;
    for (int row = 0; row < 8; row++)
        banks |= 1u << addresses[row] / 16 % 8;
    if (banks == 0xff)
        return 0;
    int rows_in_banks[8] = {}, passes = 1;
    for (int row = 0; row < 8; row++)
        if (std::find(addresses, addresses + row, addresses[row]) == addresses + row)
            passes = std::max(passes, ++rows_in_banks[addresses[row] / 16 % 8]);
    return passes - 1;
}

EMU_VECTORISED void execute_load(int warp)
{
    const uint32_t *addresses = &given.row_addresses[warp * lanes];
    uint32_t matrices[4][lanes], fragments[lanes][4];
    emu::shared_gather(addresses, matrices);
    for (int lane = 0; lane < lanes; lane++)
        for (int matrix = 0; matrix < 4; matrix++)
            fragments[lane][matrix] = matrices[matrix][lane];
    for (int lane = 0; lane < lanes; lane++)
        memcpy(given.matrices[warp * lanes + lane], fragments[lane], 16);
    for (int matrix = 0; matrix < 4; matrix++)
        emu::counters.bank_conflicts += extra_passes(addresses + 8 * matrix);
}

EMU_VECTORISED void execute_mma(bool is_bf16, int warp)
{
    emu::MatrixA a;
    uint32_t b[8 * 8];
#pragma GCC unroll 32
    for (int lane = 0; lane < lanes; lane++) {
        a.place(lane, given.a[warp * lanes + lane]);
        for (int i = 0; i < 2; i++)
            b[lane / 4 * 8 + lane % 4 + 4 * i] = given.b[warp * lanes + lane][i];
    }
    emu::add_product(is_bf16, a, b, 8, &given.sums[warp * lanes]);
}

int16_t byte_at(const uint32_t *registers, int index, bool is_signed)
{
    int byte = int(registers[index / 4] >> 8 * (index % 4) & 0xff);
    return int16_t(is_signed && byte >= 128 ? byte - 256 : byte);
}

/* A register holds four neighbours along k, from 2 * t or from 16 further on. */
EMU_VECTORISED void execute_integer_mma(bool a_is_signed, int warp)
{
    int16_t a[16][32], b[8][32];
    for (int lane = 0; lane < lanes; lane++) {
        int thread = warp * lanes + lane, g = lane / 4, k = 4 * (lane % 4);
        for (int i = 0; i < 16; i++)
            a[g + i / 4 % 2 * 8][k + i / 8 * 16 + i % 4] = byte_at(given.a[thread], i, a_is_signed);
        for (int i = 0; i < 8; i++)
            b[g][k + i / 4 * 16 + i % 4] = byte_at(given.b[thread], i, true);
    }
    for (int lane = 0; lane < lanes; lane++) {
        int32_t *sums = given.integer_sums[warp * lanes + lane];
        for (int i = 0; i < 4; i++) {
            int32_t product = 0;
            for (int k = 0; k < 32; k++)
                product += a[lane / 4 + i / 2 * 8][k] * b[2 * (lane % 4) + i % 2][k];
            sums[i] = int32_t(uint32_t(sums[i]) + uint32_t(product));
        }
    }
}

void give_operands(const uint32_t *a, uint32_t b0, uint32_t b1)
{
    int thread = emu::running_thread;
    memcpy(given.a[thread], a, sizeof given.a[thread]);
    given.b[thread][0] = b0;
    given.b[thread][1] = b1;
}

/* As convrig_f16_to_f32, but in 32 bits throughout, which makes far shorter vector code. */
[[gnu::always_inline]] inline float high_f16_to_f32(uint32_t pair)
{
    uint32_t magnitude = pair >> 3 & 0x0fffe000;
    uint32_t finite = convrig_float_bits(convrig_bits_float(magnitude) * 0x1p112f);
    uint32_t special = magnitude >= 0x0f800000 ? 0x7f800000 : 0;
    return convrig_bits_float((pair & 0x80000000) | finite | special);
}

/* Makes floats of the first of each pair, and of the second. */
template <int count>
[[gnu::always_inline]] inline void widen(bool is_bf16, const uint32_t *pairs,
                                         float (&halves)[2][count])
{
    if (is_bf16) {
        for (int i = 0; i < count; i++) {
            halves[0][i] = convrig_bf16_to_f32(uint16_t(pairs[i]));
            halves[1][i] = convrig_bf16_to_f32(uint16_t(pairs[i] >> 16));
        }
    } else {
        for (int i = 0; i < count; i++) {
            halves[0][i] = high_f16_to_f32(pairs[i] << 16);
            halves[1][i] = high_f16_to_f32(pairs[i]);
        }
    }
}

} // namespace

EMU_VECTORISED void emu::add_product(bool is_bf16, const MatrixA &a_pairs, const uint32_t *b_pairs,
                                     int columns, float *const sums[lanes])
{
    alignas(64) float a[2][8 * 16], b[2][8 * 8], product[4][16 * 2];
    widen(is_bf16, a_pairs.pairs, a);
    for (int first = 0; first < columns; first += 8) {
        widen(is_bf16, b_pairs + 8 * first, b);
        float d[8][16] = {};
#pragma GCC unroll 16
        for (int k = 0; k < 16; k++)
#pragma GCC unroll 8
            for (int column = 0; column < 8; column++)
#pragma omp simd
                for (int row = 0; row < 16; row++)
                    d[column][row] += a[k % 2][k / 2 * 16 + row] * b[k % 2][column * 8 + k / 2];
                    /* Columns t and t + 1 are interleaved, which puts a lane's four sums side by
                     * side. */
#pragma GCC unroll 4
        for (int t = 0; t < 8; t += 2) {
#pragma omp simd
            for (int row = 0; row < 16; row++) {
                product[t / 2][2 * row] = d[t][row];
                product[t / 2][2 * row + 1] = d[t + 1][row];
            }
        }
#pragma GCC unroll 32
        for (int lane = 0; lane < lanes; lane++) {
            float own[4];
            memcpy(own, sums[lane] + first / 2, sizeof own);
#pragma omp simd
            for (int i = 0; i < 4; i++)
                own[i] += product[lane % 4][lane / 4 * 4 + i];
            memcpy(sums[lane] + first / 2, own, sizeof own);
        }
    }
}

void ptx::load_matrices(uint32_t (&matrices)[4], uint32_t row_address)
{
    int thread = emu::running_thread;
    given.matrices[thread] = matrices;
    given.row_addresses[thread] = row_address;
    emu::warp_wide(execute_load);
}

void emu::mma(bool is_bf16, float *sums, const uint32_t *a, uint32_t b0, uint32_t b1)
{
    give_operands(a, b0, b1);
    given.sums[running_thread] = sums;
    if (is_bf16)
        warp_wide([](int warp) { execute_mma(true, warp); });
    else
        warp_wide([](int warp) { execute_mma(false, warp); });
}

void emu::mma(bool a_is_signed, int32_t *sums, const uint32_t *a, uint32_t b0, uint32_t b1)
{
    give_operands(a, b0, b1);
    given.integer_sums[running_thread] = sums;
    if (a_is_signed)
        warp_wide([](int warp) { execute_integer_mma(true, warp); });
    else
        warp_wide([](int warp) { execute_integer_mma(false, warp); });
}
