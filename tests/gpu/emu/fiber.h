/* Fibers: one stack for each thread of a block, and one, `host_fiber`, for the caller. */
#ifndef EMU_FIBER_H
#define EMU_FIBER_H

namespace emu
{

constexpr int most_threads = 1024;
constexpr int host_fiber = most_threads;

/* The fiber will start afresh in `entry`, which must not return. */
void fiber_reset(int fiber, void (*entry)());
void fiber_switch(int from, int to);
/* A shorter way between two different fibers, neither of them the host's. */
void fiber_switch_threads(int from, int to);

/* For fibers that were abandoned in the middle of a kernel. */
void fiber_forget_stacks();

} // namespace emu

#endif
