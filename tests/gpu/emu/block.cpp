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

dim3 threadIdx, blockIdx, blockDim, gridDim;
int emu::running_thread;

namespace
{

using emu::lanes;

enum class State { ready, at_warp_instruction, at_barrier, at_mbarrier, done };

struct {
    const std::function<void()> *thread_body;
    int threads;
    bool warps_backwards;
    dim3 indices[emu::most_threads];
    State states[emu::most_threads];
    emu::WarpInstruction *instructions[emu::most_threads];
    void *operands[emu::most_threads];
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

constexpr int no_thread = -1;

/* The first in that state from `first` up to `end`. */
int find_thread(State state, int first, int end)
{
    for (int thread = first; thread < std::min(end, block.threads); thread++)
        if (block.states[thread] == state)
            return thread;
    return no_thread;
}

/* For a warp whose lanes have all stopped. True if they can go on. */
bool execute_warp_instruction(int warp)
{
    int first = warp * lanes;
    if (find_thread(State::at_warp_instruction, first, first + lanes) == no_thread ||
        find_thread(State::at_mbarrier, first, first + lanes) != no_thread)
        return false;
    for (int thread = first; thread < first + lanes; thread++) {
        if (thread >= block.threads || block.states[thread] != State::at_warp_instruction ||
            block.instructions[thread] != block.instructions[first])
            emu::fault(cudaErrorLaunchFailure,
                       "the lanes of a warp diverge at a warp-wide instruction");
        block.states[thread] = State::ready;
    }
    block.instructions[first](warp, &block.operands[first]);
    return true;
}

/* As on a GPU, threads that have finished count as having arrived. */
bool release_barrier()
{
    bool any = false;
    for (int thread = 0; thread < block.threads; thread++) {
        if (block.states[thread] == State::at_barrier) {
            block.states[thread] = State::ready;
            any = true;
        }
    }
    return any;
}

/* Tries each warp in turn, from this one on. */
int next_fiber(int warp)
{
    for (int tried = 0; tried < warp_count(); tried++, warp = next_warp(warp)) {
        int ready = find_thread(State::ready, warp * lanes, (warp + 1) * lanes);
        if (ready != no_thread)
            return ready;
        if (execute_warp_instruction(warp))
            return warp * lanes;
    }
    if (int stuck = find_thread(State::at_mbarrier, 0, block.threads); stuck != no_thread)
        emu::report_deadlock(block.mbarriers[stuck]);
    if (release_barrier())
        return next_fiber(first_warp());
    emu::barriers_end_block();
    return emu::host_fiber;
}

void resume(int from, int to)
{
    if (to != emu::host_fiber) {
        emu::running_thread = to;
        threadIdx = block.indices[to];
    }
    emu::fiber_switch(from, to);
}

void stop(State state)
{
    int thread = emu::running_thread;
    block.states[thread] = state;
    int warp = thread / lanes,
        next_lane = find_thread(State::ready, thread + 1, (warp + 1) * lanes);
    resume(thread, next_lane != no_thread ? next_lane : next_fiber(warp));
}

void thread_entry()
{
    (*block.thread_body)();
    stop(State::done);
}

void run_block(size_t shared_bytes)
{
    for (int thread = 0; thread < block.threads; thread++) {
        block.states[thread] = State::ready;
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

void emu::warp_wide(WarpInstruction *instruction, void *operands)
{
    block.instructions[running_thread] = instruction;
    block.operands[running_thread] = operands;
    stop(State::at_warp_instruction);
}

void emu::yield()
{
    resume(running_thread, next_fiber(next_warp(running_thread / lanes)));
}

void emu::sleep_on(uint32_t barrier)
{
    block.mbarriers[running_thread] = barrier;
    stop(State::at_mbarrier);
}

void emu::wake(uint32_t barrier)
{
    for (int thread = 0; thread < block.threads; thread++)
        if (block.states[thread] == State::at_mbarrier && block.mbarriers[thread] == barrier)
            block.states[thread] = State::ready;
}

int ptx::warp_index()
{
    emu::warp_wide([](int, void *const[lanes]) {}, nullptr);
    return emu::running_thread / lanes;
}

/* PTX does not say which lane, so it is not always the first. */
bool ptx::elect_one()
{
    emu::warp_wide([](int, void *const[lanes]) {}, nullptr);
    return emu::running_thread % lanes == (block.warps_backwards ? lanes - 1 : 0);
}

void __syncthreads()
{
    stop(State::at_barrier);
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
