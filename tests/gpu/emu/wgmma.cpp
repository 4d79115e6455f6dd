/* wgmma, for K-major operands in shared memory with the 32-byte swizzle, or with A in registers.
 *
 * Each warp computes its own 16 rows. The operands are read at the issue and must be unchanged at
 * the wait, and only then do the sums change. */
#include "block.h"
#include "fiber.h"

#include <ptx_wgmma.cuh>

#include <cstring>
#include <deque>

namespace
{

using emu::lanes;

constexpr int depth = 16, warp_rows = 16, most_columns = 256;

struct Operands {
    bool is_bf16;
    int columns;
    float *sums;
    const uint32_t *a_registers;
    uint64_t a, b;
};

struct Product {
    Operands common;
    float *sums[lanes];
    const uint32_t *a_registers[lanes];
    std::vector<uint16_t> rows; /* the warp's rows of A, then those of B */
    int group;
};

struct Warp {
    std::deque<Product> in_flight;
    int groups_committed;
    bool fenced;
};

Warp warps[emu::most_threads / lanes];

void read_rows(uint64_t descriptor, int first_row, int rows, uint16_t *words)
{
    if (descriptor >> 62 != 3 || (descriptor >> 49 & 7) != 0)
        emu::fault(cudaErrorLaunchFailure, "only wgmma's 32-byte swizzle is emulated");
    uint32_t start = uint32_t(descriptor & 0x3fff) * 16;
    uint32_t eight_row_stride = uint32_t(descriptor >> 32 & 0x3fff) * 16;
    for (int row = first_row; row < first_row + rows; row += 8) {
        const unsigned char *eight_rows = emu::shared_for_wgmma(start + row / 8 * eight_row_stride);
        for (uint32_t chunk = 0; chunk < emu::swizzle_period; chunk += 16, words += 8)
            memcpy(words, eight_rows + emu::swizzle_32(chunk), 16);
    }
}

void read_operands(int warp, const Product &product, std::vector<uint16_t> &rows)
{
    const Operands &operands = product.common;
    rows.resize(size_t(warp_rows + operands.columns) * depth);
    if (!operands.a_registers)
        read_rows(operands.a, warp % 4 * warp_rows, warp_rows, rows.data());
    for (int lane = 0; operands.a_registers && lane < lanes; lane++)
        emu::place_a_fragment(lane, product.a_registers[lane], rows.data());
    read_rows(operands.b, 0, operands.columns, rows.data() + warp_rows * depth);
}

EMU_VECTORISED void add_product(const Product &product)
{
    int columns = product.common.columns;
    float rows[(warp_rows + most_columns) * depth], a[depth][warp_rows], d[most_columns][warp_rows];
    const uint16_t *words = product.rows.data();
    int count = (warp_rows + columns) * depth;
    for (int i = 0; product.common.is_bf16 && i < count; i++)
        rows[i] = convrig_bf16_to_f32(words[i]);
    for (int i = 0; !product.common.is_bf16 && i < count; i++)
        rows[i] = convrig_f16_to_f32(words[i]);
    for (int row = 0; row < warp_rows; row++)
        for (int k = 0; k < depth; k++)
            a[k][row] = rows[row * depth + k];
    for (int column = 0; column < columns; column++) {
        const float *b = rows + (warp_rows + column) * depth;
#pragma omp simd
        for (int row = 0; row < warp_rows; row++) {
            float sum = 0;
#pragma GCC unroll 16
            for (int k = 0; k < depth; k++)
                sum += a[k][row] * b[k];
            d[column][row] = sum;
        }
    }
    for (int lane = 0; lane < lanes; lane++) {
        int g = lane / 4, t = 2 * (lane % 4);
        float *sums = product.sums[lane];
        for (int column = 0; column < columns; column += 8, sums += 4)
            for (int i = 0; i < 4; i++)
                sums[i] += d[column + t + i % 2][g + 8 * (i / 2)];
    }
}

void execute_issue(int warp, void *const operands[lanes])
{
    if (!warps[warp].fenced)
        emu::fault(cudaErrorLaunchFailure, "wgmma is issued before any wgmma.fence");
    Product &product = warps[warp].in_flight.emplace_back();
    product.common = *static_cast<Operands *>(operands[0]);
    product.group = warps[warp].groups_committed;
    for (int lane = 0; lane < lanes; lane++) {
        const auto *own = static_cast<Operands *>(operands[lane]);
        if (own->a != product.common.a || own->b != product.common.b)
            emu::fault(cudaErrorLaunchFailure, "the lanes of a warp give different descriptors");
        product.sums[lane] = own->sums;
        product.a_registers[lane] = own->a_registers;
    }
    read_operands(warp, product, product.rows);
}

void execute_wait(int warp, void *const operands[lanes])
{
    std::deque<Product> &in_flight = warps[warp].in_flight;
    int complete_groups = warps[warp].groups_committed - *static_cast<int *>(operands[0]);
    for (; !in_flight.empty() && in_flight.front().group < complete_groups; in_flight.pop_front()) {
        const Product &product = in_flight.front();
        static std::vector<uint16_t> rows_now; /* static, since a fault does not unwind */
        read_operands(warp, product, rows_now);
        if (rows_now != product.rows)
            emu::fault(cudaErrorLaunchFailure, "an operand changed while wgmma was reading it");
        add_product(product);
    }
}

void execute_fence(int warp, void *const[lanes])
{
    warps[warp].fenced = true;
}

void execute_commit(int warp, void *const[lanes])
{
    warps[warp].groups_committed++;
}

} // namespace

void emu::wgmma_begin_block()
{
    for (Warp &warp : warps) {
        warp.in_flight.clear();
        warp.groups_committed = 0;
        warp.fenced = false;
    }
}

void emu::wgmma(bool is_bf16, int columns, float *sums, const uint32_t *a_registers, uint64_t a,
                uint64_t b)
{
    Operands operands = {is_bf16, columns, sums, a_registers, a, b};
    warp_wide(execute_issue, &operands);
}

void emu::wgmma_wait(int pending)
{
    warp_wide(execute_wait, &pending);
}

void ptx::wgmma_fence()
{
    emu::warp_wide(execute_fence, nullptr);
}

void ptx::wgmma_commit()
{
    emu::warp_wide(execute_commit, nullptr);
}
