/* The block that is running, as its instructions see it. */
#ifndef EMU_BLOCK_H
#define EMU_BLOCK_H

#include "runtime.h"

#include <cstring>
#include <vector>

/* Compiles a function for wider vectors too, to be chosen at run time. */
#ifdef __x86_64__
#define EMU_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define EMU_VECTORISED
#endif

namespace emu
{

constexpr int lanes = 32;

/* block.cpp */

/* The index of the running thread in its block. */
extern int running_thread;

/* Ends the kernel, and fails every later call to the runtime. */
[[noreturn]] __attribute__((format(printf, 2, 3))) void fault(cudaError_t error, const char *format,
                                                              ...);

/* Waits for the warp's other lanes, which must all give the same instruction. That is then called
 * once. Each lane leaves its operands where the instruction will find them.
 *
 * An instruction is fastest when this is a tail call, so operands are not kept on the stack. */
using WarpInstruction = void(int warp);
void warp_wide(WarpInstruction *instruction);

/* Lets every other warp run before this thread goes on. */
void yield();
/* Stops the thread until `wake` is called for the mbarrier. */
void sleep_on(uint32_t barrier);
void wake(uint32_t barrier);

/* shared.cpp */

/* A write that wgmma and bulk copies may miss, until its thread issues a proxy fence. */
struct ProxyWrite {
    int thread;
    int fences; /* that the thread had issued by then */
};

ProxyWrite proxy_write();
bool is_unfenced(ProxyWrite write);

/* The 32-byte swizzle: bit 7 of an address flips bit 4. */
constexpr uint32_t swizzle_period = 256;
constexpr uint32_t swizzle_32(uint32_t address)
{
    return address ^ (address >> 7 & 1) << 4;
}

void shared_begin_block(size_t bytes, int threads);
/* Faults unless the access is inside the block's shared memory, aligned to its size, and clear of
 * bulk copies in flight. It has at most 16 bytes. */
unsigned char *shared_at(uint32_t address, int bytes);
/* The same for 16 bytes at each address, which it copies out. */
void shared_gather(const uint32_t addresses[lanes], void *to);
/* As `shared_at`, for one period of the swizzle, which must have had its proxy fence. */
const unsigned char *shared_for_wgmma(uint32_t address);
void shared_begin_bulk_write(uint32_t address, size_t bytes);
void shared_end_bulk_write(uint32_t address, const std::vector<unsigned char> &bytes);

/* mbarrier.cpp */

void barriers_begin_block();
void barriers_end_block();
[[noreturn]] void report_deadlock(uint32_t awaited);
void start_bulk_copy(uint32_t to, const std::vector<unsigned char> &bytes, uint32_t barrier);

/* mma.cpp */

/* The 16x16 matrix A, as pairs of neighbours in a row. It is transposed, so that a column of the
 * product is one vector. Rows g and g + 8 lie side by side, as they do in a lane's registers. */
struct alignas(64) MatrixA {
    uint32_t pairs[8 * 16];

    uint32_t &at(unsigned row, unsigned pair)
    {
        return pairs[pair * 16 + row % 8 * 2 + row / 8];
    }
    /* Puts a lane's four registers in their places. */
    void place(unsigned lane, const uint32_t *registers)
    {
        memcpy(&at(lane / 4, lane % 4), registers, 8);
        memcpy(&at(lane / 4, lane % 4 + 4), registers + 2, 8);
    }
};

/* Adds A times B to each lane's sums. B has eight pairs for each column. */
void add_product(bool is_bf16, const MatrixA &a, const uint32_t *b, int columns,
                 float *const sums[lanes]);

/* wgmma.cpp */

void wgmma_begin_block();

} // namespace emu

#endif
