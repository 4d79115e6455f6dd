/* The two roofs of the roofline, measured on the spot. */
#ifndef TIMING_PEAKS_H
#define TIMING_PEAKS_H

#include "runner/machine.h"

/* Both are for one second, and 0 where they could not be measured. */
typedef struct {
    double flops, bytes;
} peaks;

/* The f32 FMA peak of the widest vectors, and a copy's traffic past the caches, on all threads. */
peaks peaks_of_host(const machine *host);

/* What the run's cores could do at a clock that none reaches, from their instruction sets. Nothing
 * is measured, so noise cannot lower it. `narrow` is for types that matrix units take directly. */
peaks peaks_ceiling_of_host(const machine *host, size_t element_bytes);

/* How many 8-bit multiply-adds the vector units do in the time of one in f32. */
double peaks_integer_speedup(void);

#endif
