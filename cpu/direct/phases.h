/* Turns a layer into plain convolutions. A transposed layer has one for each phase of its stride,
 * which writes every so many outputs and has only the taps that reach them. Any other layer is its
 * own single phase. */
#ifndef CPU_DIRECT_PHASES_H
#define CPU_DIRECT_PHASES_H

#include "common/pass.h"
#include "kernels/kernels.h"

/* Their plans take about 50 MiB. */
enum { MAX_PHASES = 1 << 16 };

/* `fold` is the layer's fold_for(). */
int64_t phase_count(const convrig_problem *layer, int64_t fold);
pass phase_at(const convrig_problem *layer, int64_t fold, int64_t index);

/* Its pads may be negative. */
convrig_problem phase_problem(const convrig_problem *layer, int64_t fold, const pass *phase);
output_strides phase_outputs(const pass *phase, uint64_t type);

#endif
