/* Input values. Each is a function of a key and its logical index alone, so it is the same for any
 * layout, thread count or case order. docs/verification.md says what each kind is for. */
#ifndef TENSOR_FILL_H
#define TENSOR_FILL_H

#include "tensor/tensor.h"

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
} fill_kind;

typedef struct {
    fill_kind kind;
    int round;    /* which taps a sparse or thin fill uses */
    bool negated; /* the filter and the bias, so that a ReLU shows the other half of the sums */
    int versions[TENSOR_COUNT]; /* another version of a tensor has other values */
    int edits[TENSOR_COUNT];    /* each exchanges two elements of the version */
} fill;

/* The same for two fills only if they give the tensor the same values, but for their edits. */
uint64_t fill_key(const fill *how, const conv_problem *problem, tensor_id id, uint64_t seed);

/* Writes all of `target`, with zeros in its pad lanes. */
void fill_tensor(const fill *how, const conv_problem *problem, tensor_id id, uint64_t seed,
                 const tensor *target, int threads);

/* Makes the edits that `target` lacks, which has the first `made`. They leave its sum, its largest
 * value and nearly any sample of it as they were. */
void fill_edit(const fill *how, const conv_problem *problem, tensor_id id, uint64_t seed,
               const tensor *target, int made);

/* Whether the problem has such a fill with sums that are exact in f32. */
bool fill_applies(fill_kind kind, const conv_problem *problem);

/* The longest sum of a FILL_EXACT whose partial sums all fit the input type. */
int64_t fill_longest_narrow_sum(const conv_problem *problem);
/* Of a sparse or thin fill: the most taps that one filter has, and how many rounds cover them all.
 */
int64_t fill_taps(fill_kind kind, const conv_problem *problem);
int fill_rounds(fill_kind kind, const conv_problem *problem);

static inline bool fill_has_rounds(fill_kind kind)
{
    return kind == FILL_SPARSE || kind == FILL_THIN;
}

/* Of the magnitudes of a fill of integers, where neither factor is zero. */
double fill_typical_product(fill_kind kind, const conv_problem *problem);

static inline bool fill_is_range(fill_kind kind)
{
    return (kind >= FILL_RANGE && kind <= FILL_UNDERFLOW) || kind == FILL_MOSTLY_ZERO_RANGE;
}

/* Whether its magnitudes are so unlike that only sums in f32, term by term, are sure to be right.
 */
static inline bool fill_needs_plain_math(fill_kind kind)
{
    return kind == FILL_OUTLIER || kind == FILL_BYTES || kind == FILL_UNEVEN;
}

/* From -2 to 2, but for the scaled filter of an f16 sum of 2^24 terms or more. */
static inline bool fill_is_small_integers(fill_kind kind)
{
    return kind != FILL_REAL && !fill_needs_plain_math(kind) && !fill_is_range(kind);
}

/* Whether whole planes of its inputs may be zero. */
static inline bool fill_has_zero_planes(fill_kind kind)
{
    return kind >= FILL_MOSTLY_ZERO && kind <= FILL_PRUNED;
}

/* "exact", "real-negated", "sparse-3". Versions and edits have no name. */
short_text fill_name(const fill *how);
bool fill_parse(const char *name, fill *how);

#endif
