/* The micro-kernels: the same loops over a tile, compiled for each instruction set and for each way
 * to multiply. */
#ifndef CPU_KERNELS_MICRO_H
#define CPU_KERNELS_MICRO_H

#include "kernels/kernels.h"

/* A term is 32 bits of x or of a filter, which one instruction multiplies and adds to a sum. So the
 * blocking around a micro-kernel counts terms, and is the same for all of these. */
typedef enum {
    TERMS_F32,        /* 16-bit floats are widened to it */
    TERMS_BF16_PAIRS, /* subnormal values and sums count as zero */
    TERMS_U8_QUADS,
    TERMS_S8_QUADS,  /* gives the sum of (x + 128) * w */
    TERMS_S16_PAIRS, /* 8-bit inputs are widened to it, less their zero point */
} term_format;

typedef struct {
    term_format format;
    int term_values, block_terms; /* the latter of x */
    int lanes, panel_vectors;
    void (*multiply)(const product *job);
    void (*multiply_patches)(const product *job, const patch *shape);
} micro_kernel;

/* `dot_products` is the isa_dot_products() that it may use. */
const micro_kernel *micro_kernel_for(isa set, uint64_t type, uint64_t dot_products);

/* What it multiplies with, such as " with VNNI", or "". */
const char *micro_kernel_suffix(const micro_kernel *self);

#ifdef ISA_NAME
void ISA_NAME(multiply_patches)(const product *job, const patch *shape);
#endif

#endif
