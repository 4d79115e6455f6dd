/* Device memory. Each allocation ends against unmapped pages, and starts out as NaN. */
#include "runtime.h"
#include "sanitizer.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

namespace
{

constexpr size_t total_bytes = size_t(16) << 30;
constexpr size_t guard_bytes = size_t(16) << 20;
/* From this size memory starts as zeros, which cost nothing until they are touched. */
constexpr size_t sparse_bytes = size_t(4) << 30;
constexpr size_t alignment = 256;

struct Allocation {
    size_t bytes;
    char *pages; /* those that hold it; guard_bytes more lie on each side */
    size_t page_bytes;
    bool mapped;
};

/* By first address, highest first, so that lower_bound finds the one that holds an address. */
std::map<uintptr_t, Allocation, std::greater<>> allocations;
size_t allocated_bytes;
int access_depth;

size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* Where the processor has protection keys, one instruction opens or closes all of device memory to
 * this thread. Elsewhere it is -1, and each allocation costs two system calls a kernel. */
const int protection_key = pkey_alloc(0, PKEY_DISABLE_ACCESS);

void set_mapped(Allocation &allocation, bool mapped)
{
    int protection = mapped ? PROT_READ | PROT_WRITE : PROT_NONE;
    if (allocation.mapped != mapped &&
        pkey_mprotect(allocation.pages, allocation.page_bytes, protection, protection_key) != 0) {
        perror("emulator: mprotect");
        abort();
    }
    allocation.mapped = mapped;
}

/* Not once for each DeviceAccess, since a kernel's segmentation fault closes the key again. */
void open_key()
{
    if (protection_key >= 0)
        pkey_set(protection_key, 0);
}

Allocation *holder_of(const void *address, size_t bytes)
{
    auto first = reinterpret_cast<uintptr_t>(address);
    auto holder = allocations.lower_bound(first);
    bool holds =
        holder != allocations.end() && first - holder->first + bytes <= holder->second.bytes;
    return holds ? &holder->second : nullptr;
}

/* Does nothing to host memory. */
template <typename T>
T *mapped(T *address)
{
    if (Allocation *holder = holder_of(address, 1)) {
        open_key();
        set_mapped(*holder, true);
    }
    return address;
}

} // namespace

emu::DeviceAccess::DeviceAccess()
{
    access_depth++;
}

emu::DeviceAccess::~DeviceAccess()
{
    if (--access_depth > 0)
        return;
    if (protection_key >= 0)
        pkey_set(protection_key, PKEY_DISABLE_ACCESS);
    else
        for (auto &entry : allocations)
            set_mapped(entry.second, false);
}

void emu::map_all_memory()
{
    open_key();
    for (auto &entry : allocations)
        set_mapped(entry.second, true);
}

bool emu::is_device_memory(const void *address, size_t bytes)
{
    return holder_of(address, bytes) != nullptr;
}

size_t emu_allocated_bytes(void)
{
    return allocated_bytes;
}

cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    *memory = nullptr;
    if (cudaError_t error = emu::refuse_during_capture())
        return error;
    if (bytes == 0)
        return cudaSuccess;
    if (!emu::is_dry_run && bytes > total_bytes - allocated_bytes)
        return emu::result(cudaErrorMemoryAllocation);
    size_t page_bytes = round_up(bytes, sysconf(_SC_PAGESIZE));
    void *mapping = mmap(nullptr, page_bytes + 2 * guard_bytes, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return emu::result(cudaErrorMemoryAllocation);
    char *pages = static_cast<char *>(mapping) + guard_bytes;
    char *first = pages + page_bytes - round_up(bytes, alignment);
    allocations[reinterpret_cast<uintptr_t>(first)] = {bytes, pages, page_bytes, false};
    allocated_bytes += bytes;

    emu::DeviceAccess access;
    mapped(first);
    if (bytes < sparse_bytes && !emu::is_dry_run)
        memset(pages, 0xff, page_bytes);
    if constexpr (under_asan) {
        __asan_poison_memory_region(pages, first - pages);
        __asan_poison_memory_region(first + bytes, round_up(bytes, alignment) - bytes);
    }
    *memory = first;
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory)
{
    if (!memory)
        return emu::result();
    cudaError_t error = cudaDeviceSynchronize();
    if (error == cudaErrorStreamCaptureUnsupported)
        return error;
    auto found = allocations.find(reinterpret_cast<uintptr_t>(memory));
    if (found == allocations.end())
        return emu::result(cudaErrorInvalidValue);
    const Allocation &allocation = found->second;
    if constexpr (under_asan) {
        char *first = static_cast<char *>(memory);
        __asan_unpoison_memory_region(allocation.pages, first - allocation.pages);
        __asan_unpoison_memory_region(allocation.pages + allocation.page_bytes - alignment,
                                      alignment);
    }
    munmap(allocation.pages - guard_bytes, allocation.page_bytes + 2 * guard_bytes);
    allocated_bytes -= allocation.bytes;
    allocations.erase(found);
    return error;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total)
{
    *free_bytes = total_bytes - allocated_bytes;
    *total = total_bytes;
    return emu::result();
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    if (bytes == 0)
        return emu::result();
    if (emu::is_device_memory(to, bytes) != (kind != cudaMemcpyDeviceToHost) ||
        emu::is_device_memory(from, bytes) != (kind != cudaMemcpyHostToDevice))
        return emu::result(cudaErrorInvalidValue);
    if (kind != cudaMemcpyHostToDevice)
        return emu::enqueue(stream, [=] { memcpy(mapped(to), mapped(from), bytes); });
    /* CUDA stages pageable memory before it returns, so the caller may reuse it. */
    const char *source = static_cast<const char *>(from);
    return emu::enqueue(stream, [to, staged = std::vector<char>(source, source + bytes)] {
        memcpy(mapped(to), staged.data(), staged.size());
    });
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream)
{
    if (bytes > 0 && !emu::is_device_memory(memory, bytes))
        return emu::result(cudaErrorInvalidValue);
    return emu::enqueue(stream, [=] {
        memset(mapped(memory), value, bytes);
        emu::counters.bytes_set += int64_t(bytes);
    });
}
