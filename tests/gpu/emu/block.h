/* The block that is running, as its instructions see it. */
#ifndef EMU_BLOCK_H
#define EMU_BLOCK_H

#include "runtime.h"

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
 * once, with each lane's operands. */
using WarpInstruction = void(int warp, void *const operands[lanes]);
void warp_wide(WarpInstruction *instruction, void *operands);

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
 * bulk copies in flight. */
unsigned char *shared_at(uint32_t address, int bytes);
/* The same for one period of the swizzle, which must have had its proxy fence. */
const unsigned char *shared_for_wgmma(uint32_t address);
void shared_begin_bulk_write(uint32_t address, size_t bytes);
void shared_end_bulk_write(uint32_t address, const std::vector<unsigned char> &bytes);

/* mbarrier.cpp */

void barriers_begin_block();
void barriers_end_block();
[[noreturn]] void report_deadlock(uint32_t awaited);
void start_bulk_copy(uint32_t to, const std::vector<unsigned char> &bytes, uint32_t barrier);

/* mma.cpp */

/* Puts a lane's four registers of A in their places in a 16x16 matrix. */
void place_a_fragment(int lane, const uint32_t *registers, uint16_t *matrix);

/* wgmma.cpp */

void wgmma_begin_block();

} // namespace emu

#endif
