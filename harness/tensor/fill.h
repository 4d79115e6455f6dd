/* Input values. Each is a function of a key and its logical index alone, so it is the same for any
 * layout, thread count or case order. */
#ifndef TENSOR_FILL_H
#define TENSOR_FILL_H

#include "tensor/fill_limits.h"
#include "tensor/tensor.h"

typedef struct {
    fill_kind kind;
    int round;    /* which taps a sparse or thin fill uses */
    bool negated; /* the filter, the bias and the residual, so that a ReLU shows the other half of
                     the sums */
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

/* "exact", "real-negated", "sparse-3". Versions and edits have no name. */
short_text fill_name(const fill *how);
bool fill_parse(const char *name, fill *how);

#endif
