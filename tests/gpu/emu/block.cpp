/* Runs a grid, one block at a time, with a fiber for each thread.
 *
 * A warp runs as far as it can, up to a barrier that stops it, before another starts. That is the
 * worst skew that a GPU could show. Warps and blocks take turns to go in each order. */
#include "block.h"

#include "fiber.h"

#include <ptx_tma.cuh>

#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <utility>

dim3 threadIdx, blockIdx, blockDim, gridDim;
int emu::running_thread;

namespace
{

using emu::lanes;

/* Each set of lanes is a mask. A lane that is in none has finished. */
struct Warp {
    uint32_t ready, at_instruction, at_barrier, at_mbarrier;
};

constexpr uint32_t all_lanes = ~0u;

struct {
    const std::function<void()> *thread_body;
    int threads;
    bool warps_backwards;
    dim3 indices[emu::most_threads];
    Warp warps[emu::most_threads / lanes];
    emu::WarpInstruction *instructions[emu::most_threads];
    uint32_t mbarriers[emu::most_threads];
} block;

int warp_count()
{
    return (block.threads + lanes - 1) / lanes;
}

int first_warp()
{
    return block.warps_backwards ? warp_count() - 1 : 0;
}

int next_warp(int warp)
{
    return (warp + (block.warps_backwards ? warp_count() - 1 : 1)) % warp_count();
}

Warp &warp_of(unsigned thread)
{
    return block.warps[thread / lanes];
}

uint32_t bit_of(unsigned thread)
{
    return 1u << thread % lanes;
}

int first_thread(int warp, uint32_t mask)
{
    return warp * lanes + __builtin_ctz(mask);
}

/* For a warp whose lanes have all stopped. True if they can go on. */
bool execute_warp_instruction(int index)
{
    Warp &warp = block.warps[index];
    if (!warp.at_instruction || warp.at_mbarrier)
        return false;
    emu::WarpInstruction **instructions = &block.instructions[index * lanes];
    if (warp.at_instruction != all_lanes ||
        memcmp(instructions, instructions + 1, (lanes - 1) * sizeof *instructions) != 0)
        emu::fault(cudaErrorLaunchFailure,
                   "the lanes of a warp diverge at a warp-wide instruction");
    warp.ready = std::exchange(warp.at_instruction, 0);
    instructions[0](index);
    return true;
}

/* As on a GPU, threads that have finished count as having arrived. */
bool release_barrier()
{
    bool any = false;
    for (int index = 0; index < warp_count(); index++) {
        Warp &warp = block.warps[index];
        any |= warp.at_barrier != 0;
        warp.ready |= std::exchange(warp.at_barrier, 0);
    }
    return any;
}

/* Tries each warp in turn, from this one on. */
int next_fiber(int warp)
{
    for (int tried = 0; tried < warp_count(); tried++, warp = next_warp(warp))
        if (block.warps[warp].ready || execute_warp_instruction(warp))
            return first_thread(warp, block.warps[warp].ready);
    for (int index = 0; index < warp_count(); index++)
        if (uint32_t stuck = block.warps[index].at_mbarrier)
            emu::report_deadlock(block.mbarriers[first_thread(index, stuck)]);
    if (release_barrier())
        return next_fiber(first_warp());
    emu::barriers_end_block();
    return emu::host_fiber;
}

void make_running(int thread)
{
    emu::running_thread = thread;
    threadIdx = block.indices[thread];
}

void resume(int from, int to)
{
    if (to != emu::host_fiber)
        make_running(to);
    emu::fiber_switch(from, to);
}

[[gnu::noinline]] void resume_next(int thread)
{
    int warp = thread / lanes;
    uint32_t later = block.warps[warp].ready & -bit_of(thread);
    resume(thread, later ? first_thread(warp, later) : next_fiber(warp));
}

/* Nearly always the next lane can run. That path is most of the emulator's time. */
[[gnu::always_inline]] inline void stop()
{
    int thread = emu::running_thread;
    Warp &warp = warp_of(thread);
    warp.ready &= ~bit_of(thread);
    if (!(warp.ready & bit_of(thread) << 1))
        return resume_next(thread);
    make_running(thread + 1);
    emu::fiber_switch_threads(thread, thread + 1);
}

void thread_entry()
{
    (*block.thread_body)();
    stop();
}

void run_block(size_t shared_bytes)
{
    std::fill_n(block.warps, warp_count(), Warp{});
    for (int thread = 0; thread < block.threads; thread++) {
        warp_of(thread).ready |= bit_of(thread);
        emu::fiber_reset(thread, thread_entry);
    }
    emu::shared_begin_block(shared_bytes, block.threads);
    emu::barriers_begin_block();
    emu::wgmma_begin_block();
    resume(emu::host_fiber, first_warp() * lanes);
}

dim3 index_in(dim3 size, uint64_t position)
{
    return dim3(unsigned(position % size.x), unsigned(position / size.x % size.y),
                unsigned(position / size.x / size.y));
}

void on_segmentation_fault(int, siginfo_t *info, void *)
{
    emu::fault(cudaErrorIllegalAddress, "an access outside device memory, at %p", info->si_addr);
}

} // namespace

void emu::fault(cudaError_t error, const char *format, ...)
{
    char cause[160], text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    snprintf(text, sizeof text, "%s, in thread %d of block (%u, %u, %u)", cause, running_thread,
             blockIdx.x, blockIdx.y, blockIdx.z);
    set_fault(error, text);
    fiber_switch(running_thread, host_fiber);
    abort();
}

void emu::warp_wide(WarpInstruction *instruction)
{
    block.instructions[running_thread] = instruction;
    warp_of(running_thread).at_instruction |= bit_of(running_thread);
    stop();
}

void emu::yield()
{
    resume(running_thread, next_fiber(next_warp(running_thread / lanes)));
}

void emu::sleep_on(uint32_t barrier)
{
    block.mbarriers[running_thread] = barrier;
    warp_of(running_thread).at_mbarrier |= bit_of(running_thread);
    stop();
}

void emu::wake(uint32_t barrier)
{
    for (int index = 0; index < warp_count(); index++) {
        Warp &warp = block.warps[index];
        for (uint32_t asleep = warp.at_mbarrier; asleep; asleep &= asleep - 1) {
            int thread = first_thread(index, asleep);
            if (block.mbarriers[thread] == barrier) {
                warp.at_mbarrier &= ~bit_of(thread);
                warp.ready |= bit_of(thread);
            }
        }
    }
}

int ptx::warp_index()
{
    emu::warp_wide([](int) {});
    return emu::running_thread / lanes;
}

/* PTX does not say which lane, so it is not always the first. */
bool ptx::elect_one()
{
    emu::warp_wide([](int) {});
    return emu::running_thread % lanes == (block.warps_backwards ? lanes - 1 : 0);
}

void __syncthreads()
{
    warp_of(emu::running_thread).at_barrier |= bit_of(emu::running_thread);
    stop();
}

void emu::run_grid(const cudaLaunchConfig_t &config, const std::function<void()> &thread_body)
{
    map_all_memory();
    gridDim = config.gridDim;
    blockDim = config.blockDim;
    block.thread_body = &thread_body;
    block.threads = int(blockDim.x * blockDim.y * blockDim.z);
    for (int thread = 0; thread < block.threads; thread++)
        block.indices[thread] = index_in(blockDim, thread);

    /* The handler never returns, so the signal must stay unblocked. */
    struct sigaction action = {}, previous;
    action.sa_sigaction = on_segmentation_fault;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    sigaction(SIGSEGV, &action, &previous);

    uint64_t turn = counters.kernels_run++;
    uint64_t blocks = uint64_t(gridDim.x) * gridDim.y * gridDim.z;
    for (uint64_t i = 0; i < blocks && !has_fault(); i++) {
        uint64_t position = turn / 2 % 2 ? blocks - 1 - i : i;
        blockIdx = index_in(gridDim, position);
        block.warps_backwards = (turn + position) % 2;
        run_block(config.dynamicSmemBytes);
    }
    sigaction(SIGSEGV, &previous, nullptr);
    if (has_fault())
        fiber_forget_stacks();
}
