/* What tests can ask of the emulator beyond CUDA's interface. */
#ifndef EMU_EMULATOR_H
#define EMU_EMULATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Totals since the process began. */
typedef struct {
    int64_t kernels_run;
    int64_t graphs_launched;
    int64_t bytes_set;      /* by cudaMemsetAsync */
    int64_t bank_conflicts; /* extra passes over shared memory by ldmatrix */
} emu_counters;

emu_counters emu_count(void);

size_t emu_allocated_bytes(void);

/* Revives the device after a fault, as a fresh process would. Memory and streams are kept. */
void emu_clear_fault(void);

/* The card to pose as: 10 * major + minor, and the most shared memory for a block. */
void emu_set_card(int capability, int shared_bytes);

/* For tests of planning alone: kernels and copies do nothing, and new memory is neither filled
 * nor limited. */
void emu_set_dry_run(bool is_dry);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
