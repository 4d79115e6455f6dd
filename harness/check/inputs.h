/* The input tensors in shared memory: one copy for each layout in use, shared by all workers. */
#ifndef CHECK_INPUTS_H
#define CHECK_INPUTS_H

#include "base/shared_memory.h"
#include "check/trials.h"

typedef struct {
    shared_memory memory[TENSOR_COUNT];
    tensor tensors[TENSOR_COUNT];
    uint64_t keys[TENSOR_COUNT]; /* of the values that they hold */
    int edits[TENSOR_COUNT];     /* that have been made to those */
    placement places[TENSOR_COUNT];
    uint64_t seed;
} input_set;

/* Gives a tensor its place in `memory`. */
bool place_tensor(shared_memory *memory, tensor *t, const trial *next, error *err);

/* Rewrites only the tensors that the trial changes. */
bool inputs_fill(input_set *set, const conv_problem *problem, convrig_layout layout,
                 const trial *next, uint64_t seed, int threads, error *err);
/* Changes whenever the tensor's values do. */
uint64_t inputs_version(const input_set *set, tensor_id id);
void inputs_trim(input_set *set);
void inputs_free(input_set *set);

#endif
