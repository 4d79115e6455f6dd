/* mbarriers, and the bulk copies that complete on them.
 *
 * A copy's destination may not be touched from its issue on, and its bytes land only when a thread
 * waits for its phase. An arrival that ends a phase lets the other warps run at once, so a stage
 * that is released early is refilled early. */
#include "block.h"

#include <ptx_tma.cuh>

#include <map>

namespace
{

/* Of arrivals and of bytes. */
constexpr uint32_t most_count = (1 << 20) - 1;

struct Copy {
    uint32_t to;
    std::vector<unsigned char> bytes;
};

struct Barrier {
    emu::ProxyWrite initialisation;
    int arrivals;
    /* Of the current phase. */
    int pending_arrivals;
    uint32_t parity = 0;
    uint32_t expected_bytes = 0, issued_bytes = 0;
    std::vector<Copy> copies = {};
};

std::map<uint32_t, Barrier> barriers;

Barrier &barrier_at(uint32_t address)
{
    auto found = barriers.find(address);
    if (found == barriers.end())
        emu::fault(cudaErrorLaunchFailure, "an mbarrier is used before it is initialised");
    return found->second;
}

bool can_end_phase(const Barrier &barrier)
{
    return barrier.pending_arrivals == 0 && barrier.issued_bytes == barrier.expected_bytes;
}

void end_phase(Barrier &barrier)
{
    for (const Copy &copy : barrier.copies)
        emu::shared_end_bulk_write(copy.to, copy.bytes);
    barrier.copies.clear();
    barrier.expected_bytes = barrier.issued_bytes = 0;
    barrier.pending_arrivals = barrier.arrivals;
    barrier.parity ^= 1;
}

/* On a GPU a surplus ends the phase early, and spoils the next. */
void after_change(uint32_t address, const Barrier &barrier)
{
    if (barrier.pending_arrivals == 0 && barrier.issued_bytes > barrier.expected_bytes)
        emu::fault(cudaErrorLaunchFailure, "copies bring %u bytes to an mbarrier that expects %u",
                   barrier.issued_bytes, barrier.expected_bytes);
    if (can_end_phase(barrier))
        emu::wake(address);
}

} // namespace

void emu::barriers_begin_block()
{
    barriers.clear();
}

void emu::barriers_end_block()
{
    for (const auto &[address, barrier] : barriers)
        if (!barrier.copies.empty())
            fault(cudaErrorLaunchFailure, "a block ends with a bulk copy that nothing waited for");
}

void emu::report_deadlock(uint32_t awaited)
{
    for (const auto &[address, barrier] : barriers)
        if (barrier.pending_arrivals == 0 && barrier.issued_bytes < barrier.expected_bytes)
            fault(cudaErrorLaunchFailure,
                  "deadlock: an mbarrier expects %u bytes, and copies bring %u",
                  barrier.expected_bytes, barrier.issued_bytes);
    const Barrier &barrier = barrier_at(awaited);
    fault(cudaErrorLaunchFailure, "deadlock: the mbarrier at %u lacks %d of its %d arrivals",
          awaited, barrier.pending_arrivals, barrier.arrivals);
}

void emu::start_bulk_copy(uint32_t to, const std::vector<unsigned char> &bytes, uint32_t address)
{
    Barrier &barrier = barrier_at(address);
    if (is_unfenced(barrier.initialisation))
        fault(cudaErrorLaunchFailure, "a bulk copy uses an mbarrier that had no proxy fence");
    if (auto next = barriers.lower_bound(to);
        next != barriers.end() && next->first < to + bytes.size())
        fault(cudaErrorLaunchFailure, "a bulk copy overwrites an mbarrier");
    shared_begin_bulk_write(to, bytes.size());
    barrier.copies.push_back({to, bytes});
    barrier.issued_bytes += uint32_t(bytes.size());
    after_change(address, barrier);
}

void ptx::barrier_init(uint32_t barrier, int arrivals)
{
    emu::shared_at(barrier, 8);
    if (arrivals < 1 || uint32_t(arrivals) > most_count)
        emu::fault(cudaErrorLaunchFailure, "an mbarrier cannot count %d arrivals", arrivals);
    barriers[barrier] = {emu::proxy_write(), arrivals, arrivals};
}

void ptx::barrier_arrive(uint32_t barrier)
{
    barrier_arrive_expecting(barrier, 0);
}

void ptx::barrier_arrive_expecting(uint32_t address, uint32_t bytes)
{
    Barrier &barrier = barrier_at(address);
    if (barrier.pending_arrivals == 0)
        emu::fault(cudaErrorLaunchFailure,
                   "an arrival at an mbarrier whose phase has had them all");
    if (bytes > most_count - barrier.expected_bytes)
        emu::fault(cudaErrorLaunchFailure, "an mbarrier cannot expect %u more bytes", bytes);
    barrier.pending_arrivals--;
    barrier.expected_bytes += bytes;
    after_change(address, barrier);
    if (can_end_phase(barrier) && barrier.copies.empty()) {
        end_phase(barrier);
        emu::yield();
    }
}

void ptx::barrier_wait(uint32_t address, uint32_t parity)
{
    Barrier &barrier = barrier_at(address);
    while (barrier.parity == parity) {
        if (can_end_phase(barrier))
            end_phase(barrier);
        else
            emu::sleep_on(address);
    }
}

void ptx::copy_bulk(uint32_t to, const void *from, uint32_t bytes, uint32_t barrier)
{
    if (bytes == 0 || (to | bytes | reinterpret_cast<uintptr_t>(from)) % 16 != 0)
        emu::fault(cudaErrorMisalignedAddress, "a misaligned or empty bulk copy of %u bytes",
                   bytes);
    if (!emu::is_device_memory(from, bytes))
        emu::fault(cudaErrorIllegalAddress, "a bulk copy reads outside device memory, at %p", from);
    static std::vector<unsigned char> data; /* static, since a fault does not unwind */
    data.assign(static_cast<const unsigned char *>(from),
                static_cast<const unsigned char *>(from) + bytes);
    emu::start_bulk_copy(to, data, barrier);
}
