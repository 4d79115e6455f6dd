/* Rounds a part's finished sums into dw, with the pad lanes and the pad filters that follow them.
 */
#ifndef CPU_GRADIENT_WRITE_H
#define CPU_GRADIENT_WRITE_H

#include "gradient/plan.h"

void write_part(const gradient_plan *plan, const dw_part *part, const float *sums, void *w);

#endif
