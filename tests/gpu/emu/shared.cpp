/* Shared memory, and the asynchronous copies into it.
 *
 * A copy may land at any time between its issue and the wait that covers it. Both ends of that
 * window are played at once: the destination turns to NaN at the issue, and the data arrives only
 * at the wait. */
#include "block.h"
#include "fiber.h"

#include <ptx_wgmma.cuh>

#include <cstring>
#include <utility>
#include <vector>

namespace
{

/* Where a block's memory starts on sm_80 and later, after the part that the system keeps. */
constexpr uint32_t base_address = 1024;
constexpr int chunk_bytes = 16;

struct Copy {
    uint32_t to;
    int bytes;
    const void *from; /* NULL writes zeros */
    int group;
};

struct Thread {
    std::vector<Copy> copies;
    int landed; /* the rest are in flight */
    int groups_committed;
    int fences;
};

constexpr size_t most_chunks = emu::most_shared_bytes / chunk_bytes;

alignas(64) unsigned char memory[emu::most_shared_bytes];
size_t memory_bytes;
Thread threads[emu::most_threads];

/* The state of each 16 bytes. `last_copy` counts only while the chunk may lack its fence. */
enum : unsigned char { settled = 0, awaits_bulk_copy = 1, may_lack_fence = 2 };
unsigned char states[most_chunks];
emu::ProxyWrite last_copy[most_chunks];

size_t chunk_at(uint32_t address)
{
    return (address - base_address) / chunk_bytes;
}

/* Returns the states of the chunks, ORed together. */
[[gnu::always_inline]] inline unsigned check(uint32_t address, size_t bytes, size_t chunks)
{
    if (address < base_address || address - base_address + bytes > memory_bytes)
        emu::fault(cudaErrorIllegalAddress, "an access at byte %d of %zu bytes of shared memory",
                   int(address - base_address), memory_bytes);
    unsigned char any = 0;
    for (size_t i = 0; i < chunks; i++)
        any |= states[chunk_at(address) + i];
    if (any & awaits_bulk_copy)
        emu::fault(cudaErrorLaunchFailure,
                   "an access to shared memory that a bulk copy may still be writing");
    return any;
}

/* A size that is known when compiling spares a call to the C library. */
void copy_chunk(void *to, const void *from, int bytes)
{
    if (bytes == chunk_bytes)
        memcpy(to, from, chunk_bytes);
    else
        memcpy(to, from, bytes);
}

void land(const Copy &copy)
{
    static constexpr unsigned char zeros[chunk_bytes] = {};
    copy_chunk(emu::shared_at(copy.to, copy.bytes), copy.from ? copy.from : zeros, copy.bytes);
    states[chunk_at(copy.to)] = may_lack_fence;
    last_copy[chunk_at(copy.to)] = emu::proxy_write();
}

} // namespace

void emu::shared_begin_block(size_t bytes, int thread_count)
{
    memory_bytes = bytes;
    memset(memory, 0xff, bytes);
    memset(states, settled, (bytes + chunk_bytes - 1) / chunk_bytes);
    for (int i = 0; i < thread_count; i++) {
        threads[i].copies.clear();
        threads[i].landed = 0;
        threads[i].groups_committed = threads[i].fences = 0;
    }
}

emu::ProxyWrite emu::proxy_write()
{
    return {running_thread, threads[running_thread].fences};
}

bool emu::is_unfenced(ProxyWrite write)
{
    return write.fences == threads[write.thread].fences;
}

unsigned char *emu::shared_at(uint32_t address, int bytes)
{
    check(address, bytes, 1);
    if (address & (bytes - 1))
        fault(cudaErrorMisalignedAddress, "a misaligned %d-byte access to shared memory", bytes);
    return memory + (address - base_address);
}

void emu::shared_gather(const uint32_t addresses[lanes], void *to)
{
    for (int lane = 0; lane < lanes; lane++)
        memcpy(static_cast<char *>(to) + lane * chunk_bytes,
               shared_at(addresses[lane], chunk_bytes), chunk_bytes);
}

const unsigned char *emu::shared_for_wgmma(uint32_t address)
{
    if (address % swizzle_period != 0)
        fault(cudaErrorMisalignedAddress, "a wgmma operand starts inside a swizzle pattern");
    if (check(address, swizzle_period, swizzle_period / chunk_bytes) & may_lack_fence) {
        for (size_t i = chunk_at(address); i < chunk_at(address + swizzle_period); i++) {
            if (states[i] == may_lack_fence && is_unfenced(last_copy[i]))
                fault(cudaErrorLaunchFailure, "wgmma reads a copy that had no proxy fence");
            states[i] = settled;
        }
    }
    return memory + (address - base_address);
}

void emu::shared_begin_bulk_write(uint32_t address, size_t bytes)
{
    check(address, bytes, (bytes + chunk_bytes - 1) / chunk_bytes);
    memset(&states[chunk_at(address)], awaits_bulk_copy, bytes / chunk_bytes);
}

void emu::shared_end_bulk_write(uint32_t address, const std::vector<unsigned char> &bytes)
{
    memcpy(memory + (address - base_address), bytes.data(), bytes.size());
    memset(&states[chunk_at(address)], settled, bytes.size() / chunk_bytes);
}

void emu::copy_async(uint32_t to, const void *from, int bytes, bool valid)
{
    if (valid && !is_device_memory(from, bytes))
        fault(cudaErrorIllegalAddress, "cp.async reads outside device memory, at %p", from);
    if (reinterpret_cast<uintptr_t>(from) & (bytes - 1))
        fault(cudaErrorMisalignedAddress, "cp.async reads %d misaligned bytes", bytes);
    static constexpr uint64_t nans[] = {~0ull, ~0ull};
    copy_chunk(shared_at(to, bytes), nans, bytes);
    Thread &thread = threads[running_thread];
    thread.copies.push_back({to, bytes, valid ? from : nullptr, thread.groups_committed});
}

void emu::copy_wait(int pending)
{
    Thread &thread = threads[running_thread];
    std::vector<Copy> &copies = thread.copies;
    while (thread.landed < int(copies.size()) &&
           copies[thread.landed].group < thread.groups_committed - pending)
        land(copies[thread.landed++]);
    /* Not at every wait, since moving the rest is slow under ASan. */
    if (thread.landed >= 64)
        copies.erase(copies.begin(), copies.begin() + std::exchange(thread.landed, 0));
}

uint32_t ptx::shared_base()
{
    return base_address;
}

uint2 ptx::load_shared_8(uint32_t address)
{
    uint2 value;
    memcpy(&value, emu::shared_at(address, sizeof value), sizeof value);
    return value;
}

void ptx::copy_commit()
{
    threads[emu::running_thread].groups_committed++;
}

void ptx::fence_async_proxy()
{
    threads[emu::running_thread].fences++;
}
