/* Shared memory, and the asynchronous copies into it.
 *
 * A copy may land at any time between its issue and the wait that covers it. Both ends of that
 * window are played at once: the destination turns to NaN at the issue, and the data arrives only
 * at the wait. */
#include "block.h"
#include "fiber.h"

#include <ptx_wgmma.cuh>

#include <cstring>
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
    std::vector<Copy> in_flight;
    int groups_committed;
    int fences;
};

/* The state of 16 bytes. */
struct Chunk {
    emu::ProxyWrite last_copy;
    bool awaits_bulk_copy;
};

constexpr Chunk settled = {{0, -1}, false};

alignas(16) unsigned char memory[emu::most_shared_bytes];
size_t memory_bytes;
Chunk chunks[emu::most_shared_bytes / chunk_bytes];
Thread threads[emu::most_threads];

Chunk *chunk_at(uint32_t address)
{
    return &chunks[(address - base_address) / chunk_bytes];
}

unsigned char *checked(uint32_t address, size_t bytes)
{
    if (address < base_address || address - base_address + bytes > memory_bytes)
        emu::fault(cudaErrorIllegalAddress, "an access at byte %d of %zu bytes of shared memory",
                   int(address - base_address), memory_bytes);
    for (size_t offset = 0; offset < bytes; offset += chunk_bytes)
        if (chunk_at(address + offset)->awaits_bulk_copy)
            emu::fault(cudaErrorLaunchFailure,
                       "an access to shared memory that a bulk copy may still be writing");
    return memory + (address - base_address);
}

void land(const Copy &copy)
{
    unsigned char *to = emu::shared_at(copy.to, copy.bytes);
    if (copy.from)
        memcpy(to, copy.from, copy.bytes);
    else
        memset(to, 0, copy.bytes);
    chunk_at(copy.to)->last_copy = emu::proxy_write();
}

} // namespace

void emu::shared_begin_block(size_t bytes, int thread_count)
{
    memory_bytes = bytes;
    memset(memory, 0xff, bytes);
    std::fill_n(chunks, (bytes + chunk_bytes - 1) / chunk_bytes, settled);
    for (int i = 0; i < thread_count; i++) {
        threads[i].in_flight.clear();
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
    unsigned char *at = checked(address, bytes);
    if (address & (bytes - 1))
        fault(cudaErrorMisalignedAddress, "a misaligned %d-byte access to shared memory", bytes);
    return at;
}

const unsigned char *emu::shared_for_wgmma(uint32_t address)
{
    if (address % swizzle_period != 0)
        fault(cudaErrorMisalignedAddress, "a wgmma operand starts inside a swizzle pattern");
    const unsigned char *at = checked(address, swizzle_period);
    for (uint32_t offset = 0; offset < swizzle_period; offset += chunk_bytes)
        if (is_unfenced(chunk_at(address + offset)->last_copy))
            fault(cudaErrorLaunchFailure, "wgmma reads a copy that had no proxy fence");
    return at;
}

void emu::shared_begin_bulk_write(uint32_t address, size_t bytes)
{
    checked(address, bytes);
    std::fill_n(chunk_at(address), bytes / chunk_bytes, Chunk{settled.last_copy, true});
}

void emu::shared_end_bulk_write(uint32_t address, const std::vector<unsigned char> &bytes)
{
    memcpy(memory + (address - base_address), bytes.data(), bytes.size());
    std::fill_n(chunk_at(address), bytes.size() / chunk_bytes, settled);
}

void emu::copy_async(uint32_t to, const void *from, int bytes, bool valid)
{
    if (valid && !is_device_memory(from, bytes))
        fault(cudaErrorIllegalAddress, "cp.async reads outside device memory, at %p", from);
    if (reinterpret_cast<uintptr_t>(from) & (bytes - 1))
        fault(cudaErrorMisalignedAddress, "cp.async reads %d misaligned bytes", bytes);
    memset(shared_at(to, bytes), 0xff, bytes);
    Thread &thread = threads[running_thread];
    thread.in_flight.push_back({to, bytes, valid ? from : nullptr, thread.groups_committed});
}

void emu::copy_wait(int pending)
{
    Thread &thread = threads[running_thread];
    auto copy = thread.in_flight.begin();
    for (; copy != thread.in_flight.end() && copy->group < thread.groups_committed - pending;
         ++copy)
        land(*copy);
    thread.in_flight.erase(thread.in_flight.begin(), copy);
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
