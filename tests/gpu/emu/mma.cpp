/* ldmatrix and mma.sync. In the maps of PTX's fragments, g = lane / 4 and t = 2 * (lane % 4). */
#include "block.h"

#include <ptx.cuh>

#include <cstring>

namespace
{

using emu::lanes;

struct LoadOperands {
    uint32_t *matrices;
    uint32_t row_address;
};

/* The eight rows of a matrix are read in one pass if they lie in different banks. */
int extra_passes(const uint32_t (&addresses)[8])
{
    int rows_in_banks[8] = {}, passes = 1;
    for (int row = 0; row < 8; row++)
        if (std::find(addresses, addresses + row, addresses[row]) == addresses + row)
            passes = std::max(passes, ++rows_in_banks[addresses[row] / 16 % 8]);
    return passes - 1;
}

void execute_load(int, void *const operands[lanes])
{
    auto lane = [&](int index) { return static_cast<LoadOperands *>(operands[index]); };
    for (int matrix = 0; matrix < 4; matrix++) {
        uint32_t addresses[8];
        for (int g = 0; g < 8; g++) {
            addresses[g] = lane(8 * matrix + g)->row_address;
            const unsigned char *row = emu::shared_at(addresses[g], 16);
            for (int pair = 0; pair < 4; pair++)
                memcpy(&lane(4 * g + pair)->matrices[matrix], row + 4 * pair, 4);
        }
        emu::counters.bank_conflicts += extra_passes(addresses);
    }
}

struct MmaOperands {
    float *sums;
    const uint32_t *a;
    uint32_t b[2];
};

template <float (*widen)(uint16_t)>
[[gnu::always_inline]] inline void multiply(void *const operands[lanes])
{
    /* A is held transposed, so that a column of the product is one vector. */
    uint16_t a_words[16 * 16], b_words[8 * 16];
    for (int index = 0; index < lanes; index++) {
        const auto *lane = static_cast<MmaOperands *>(operands[index]);
        int g = index / 4, t = 2 * (index % 4);
        for (int i = 0; i < 4; i++) {
            uint16_t *first = &a_words[(t + 8 * (i / 2)) * 16 + g + 8 * (i % 2)];
            first[0] = uint16_t(lane->a[i]);
            first[16] = uint16_t(lane->a[i] >> 16);
        }
        for (int i = 0; i < 2; i++)
            memcpy(&b_words[g * 16 + t + 8 * i], &lane->b[i], 4);
    }
    float a[16 * 16], b[8 * 16], product[8][16];
    for (int i = 0; i < 16 * 16; i++)
        a[i] = widen(a_words[i]);
    for (int i = 0; i < 8 * 16; i++)
        b[i] = widen(b_words[i]);
    for (int column = 0; column < 8; column++) {
#pragma omp simd
        for (int row = 0; row < 16; row++) {
            float sum = 0;
#pragma GCC unroll 16
            for (int k = 0; k < 16; k++)
                sum += a[k * 16 + row] * b[column * 16 + k];
            product[column][row] = sum;
        }
    }
    for (int index = 0; index < lanes; index++) {
        float *sums = static_cast<MmaOperands *>(operands[index])->sums;
        int g = index / 4, t = 2 * (index % 4);
        for (int i = 0; i < 4; i++)
            sums[i] += product[t + i % 2][g + 8 * (i / 2)];
    }
}

EMU_VECTORISED void execute_f16_mma(int, void *const operands[lanes])
{
    multiply<convrig_f16_to_f32>(operands);
}

EMU_VECTORISED void execute_bf16_mma(int, void *const operands[lanes])
{
    multiply<convrig_bf16_to_f32>(operands);
}

} // namespace

void emu::place_a_fragment(int lane, const uint32_t *registers, uint16_t *matrix)
{
    int g = lane / 4, t = 2 * (lane % 4);
    for (int i = 0; i < 4; i++)
        memcpy(&matrix[(g + 8 * (i % 2)) * 16 + t + 8 * (i / 2)], &registers[i], 4);
}

void ptx::load_matrices(uint32_t (&matrices)[4], uint32_t row_address)
{
    LoadOperands operands = {matrices, row_address};
    emu::warp_wide(execute_load, &operands);
}

void emu::mma(bool is_bf16, float *sums, const uint32_t *a, uint32_t b0, uint32_t b1)
{
    MmaOperands operands = {sums, a, {b0, b1}};
    warp_wide(is_bf16 ? execute_bf16_mma : execute_f16_mma, &operands);
}
