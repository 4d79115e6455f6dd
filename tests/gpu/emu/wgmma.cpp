/* wgmma, for K-major operands in shared memory with the 32-byte swizzle, or with A in registers.
 *
 * Each warp computes its own 16 rows. The operands are read at the issue and must be unchanged at
 * the wait, and only then do the sums change. */
#include "block.h"
#include "fiber.h"

#include <ptx_wgmma.cuh>

#include <cstring>
#include <memory>
#include <vector>

namespace
{

using emu::lanes;

constexpr int row_pairs = 8, warp_rows = 16, most_columns = 256;

struct Operands {
    bool is_bf16;
    int columns;
    uint64_t a, b;
};

/* What a warp's lanes gave to one wgmma. */
struct Instruction {
    Operands common;
    float *sums[lanes];
    const uint32_t *a_registers[lanes];
};

struct Matrices {
    emu::MatrixA a;
    uint32_t b[most_columns * row_pairs];
};

struct Product {
    Matrices at_issue;
    Instruction given;
    int group;
};

struct Warp {
    /* Of the instruction that the lanes are arriving at. */
    Instruction arriving;
    uint64_t descriptors[lanes][2];
    /* Those from `in_flight` on are spare. They are kept, since a product is large. */
    std::vector<std::unique_ptr<Product>> products;
    int in_flight;
    int groups_committed;
    int pending; /* the groups that the latest wait leaves in flight */
    bool fenced;
};

Warp warps[emu::most_threads / lanes];

void read_rows(uint64_t descriptor, int first_row, int rows, uint32_t *pairs)
{
    if (descriptor >> 62 != 3 || (descriptor >> 49 & 7) != 0)
        emu::fault(cudaErrorLaunchFailure, "only wgmma's 32-byte swizzle is emulated");
    uint32_t start = uint32_t(descriptor & 0x3fff) * 16;
    uint32_t eight_row_stride = uint32_t(descriptor >> 32 & 0x3fff) * 16;
    for (int row = first_row; row < first_row + rows; row += 8) {
        const unsigned char *eight_rows = emu::shared_for_wgmma(start + row / 8 * eight_row_stride);
        for (uint32_t chunk = 0; chunk < emu::swizzle_period; chunk += 16, pairs += 4)
            memcpy(pairs, eight_rows + emu::swizzle_32(chunk), 16);
    }
}

void read_operands(int warp, const Instruction &given, Matrices &matrices)
{
    if (given.a_registers[0]) {
        for (int lane = 0; lane < lanes; lane++)
            matrices.a.place(lane, given.a_registers[lane]);
    } else {
        uint32_t rows[warp_rows * row_pairs] = {};
        read_rows(given.common.a, warp % 4 * warp_rows, warp_rows, rows);
        for (int row = 0; row < warp_rows; row++)
            for (int pair = 0; pair < row_pairs; pair++)
                matrices.a.at(row, pair) = rows[row * row_pairs + pair];
    }
    read_rows(given.common.b, 0, given.common.columns, matrices.b);
}

void execute_issue(int index)
{
    Warp &warp = warps[index];
    if (!warp.fenced)
        emu::fault(cudaErrorLaunchFailure, "wgmma is issued before any wgmma.fence");
    for (const auto &[a, b] : warp.descriptors)
        if (a != warp.arriving.common.a || b != warp.arriving.common.b)
            emu::fault(cudaErrorLaunchFailure, "the lanes of a warp give different descriptors");
    if (warp.in_flight == int(warp.products.size()))
        warp.products.push_back(std::make_unique<Product>());
    Product &product = *warp.products[warp.in_flight++];
    product.given = warp.arriving;
    product.group = warp.groups_committed;
    read_operands(index, product.given, product.at_issue);
}

void complete(int warp, const Product &product)
{
    const Operands &common = product.given.common;
    Matrices now;
    read_operands(warp, product.given, now);
    if (memcmp(&now.a, &product.at_issue.a, sizeof now.a) != 0 ||
        memcmp(now.b, product.at_issue.b, common.columns * row_pairs * sizeof *now.b) != 0)
        emu::fault(cudaErrorLaunchFailure, "an operand changed while wgmma was reading it");
    emu::add_product(common.is_bf16, now.a, now.b, common.columns, product.given.sums);
}

void execute_wait(int index)
{
    Warp &warp = warps[index];
    auto first = warp.products.begin(), next = first, end = first + warp.in_flight;
    for (; next != end && (*next)->group < warp.groups_committed - warp.pending; ++next)
        complete(index, **next);
    warp.in_flight = int(end - next);
    std::rotate(first, next, end);
}

void execute_fence(int warp)
{
    warps[warp].fenced = true;
}

void execute_commit(int warp)
{
    warps[warp].groups_committed++;
}

} // namespace

void emu::wgmma_begin_block()
{
    for (Warp &warp : warps) {
        warp.in_flight = 0;
        warp.groups_committed = 0;
        warp.fenced = false;
    }
}

void emu::wgmma(bool is_bf16, int columns, float *sums, const uint32_t *a_registers, uint64_t a,
                uint64_t b)
{
    unsigned thread = running_thread, lane = thread % lanes;
    Warp &warp = warps[thread / lanes];
    if (lane == 0)
        warp.arriving.common = {is_bf16, columns, a, b};
    warp.arriving.sums[lane] = sums;
    warp.arriving.a_registers[lane] = a_registers;
    warp.descriptors[lane][0] = a;
    warp.descriptors[lane][1] = b;
    warp_wide(execute_issue);
}

void emu::wgmma_wait(int pending)
{
    if (running_thread % lanes == 0)
        warps[running_thread / lanes].pending = pending;
    warp_wide(execute_wait);
}

void ptx::wgmma_fence()
{
    emu::warp_wide(execute_fence);
}

void ptx::wgmma_commit()
{
    emu::warp_wide(execute_commit);
}
