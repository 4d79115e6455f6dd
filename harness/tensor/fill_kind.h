/* The fills, which are the kinds of input values. */
#ifndef HARNESS_TENSOR_FILL_KIND_H
#define HARNESS_TENSOR_FILL_KIND_H

#include <stdbool.h>

enum { MOST_FILL_ROUNDS = 64 };

typedef enum {
    FILL_EXACT,     /* -2, -1, 1 and 2 */
    FILL_SPARSE,    /* the same, but the filter is 1 or -1 at some taps and 0 at the others */
    FILL_THIN,      /* the same, with only a few taps */
    FILL_RANGE,     /* larger integers and zeros, scaled far from 1 */
    FILL_OVERFLOW,  /* the same, scaled so that some f16 outputs are infinite */
    FILL_UNDERFLOW, /* or subnormal */
    FILL_REAL,      /* a Gaussian magnitude and a random sign */
    FILL_ZEROS,     /* FILL_EXACT with zeros: tells which part of a range fill a kernel fails on */
    FILL_MOSTLY_ZERO,       /* FILL_EXACT whose data has been through a ReLU, and has zero pieces */
    FILL_MOSTLY_ZERO_RANGE, /* the same of FILL_RANGE, with the data small and the filter large */
    FILL_OUTLIER,  /* FILL_MOSTLY_ZERO, but one element of the data is large and negative */
    FILL_ISOLATED, /* FILL_EXACT whose data is nearly all 0 and -0 */
    FILL_PRUNED,   /* FILL_EXACT whose filter and bias have zero pieces */
    FILL_CONSTANT, /* FILL_EXACT whose data is one value throughout */
    FILL_NEGATIVE, /* -2 and -1, so that no product cancels another */
    FILL_SIGNS,    /* -1 and 1, as in a binary network */
    FILL_BYTES,    /* data from 0 to 255 and a filter from -128 to 127, as in a quantised one */
    FILL_UNEVEN, /* FILL_EXACT with every other image and filter scaled down, and a bias of zeros */
    FILL_KNEES,  /* FILL_EXACT, scaled so that the sums lie among an activation's bends, or on ties
                  */
    FILL_TAILS, /* and so that they lie far out, where an activation or an 8-bit output saturates */
    FILL_SEVEN_BITS, /* FILL_RANGE of integers with half the weights' range: tells why that failed
                      */
} fill_kind;

static inline bool fill_has_rounds(fill_kind kind)
{
    return kind == FILL_SPARSE || kind == FILL_THIN;
}

static inline bool fill_is_range(fill_kind kind)
{
    return (kind >= FILL_RANGE && kind <= FILL_UNDERFLOW) || kind == FILL_MOSTLY_ZERO_RANGE ||
           kind == FILL_SEVEN_BITS;
}

/* Whether its magnitudes are so unlike that only sums in f32, term by term, are sure to be right.
 */
static inline bool fill_needs_plain_math(fill_kind kind)
{
    return kind == FILL_OUTLIER || kind == FILL_BYTES || kind == FILL_UNEVEN;
}

/* From -2 to 2, before fill_exponents scales them, and unless fill_spans_type says otherwise. */
static inline bool fill_is_small_integers(fill_kind kind)
{
    return kind != FILL_REAL && !fill_needs_plain_math(kind) && !fill_is_range(kind);
}

/* Whether whole planes of its inputs may be zero. */
static inline bool fill_has_zero_planes(fill_kind kind)
{
    return kind >= FILL_MOSTLY_ZERO && kind <= FILL_PRUNED;
}

#endif
