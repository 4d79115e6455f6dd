/* The tensors that the tuner runs its candidates on. */
#ifndef CUDA_COMMON_TUNE_BUFFERS_H
#define CUDA_COMMON_TUNE_BUFFERS_H

#include <convrig/backend.h>

#include <stdbool.h>

enum {
    TUNE_X,
    TUNE_W,
    TUNE_BIAS,
    TUNE_SCALE,
    TUNE_RESIDUAL,
    TUNE_Y,
    TUNE_EXPECTED,
    TUNE_BUFFER_COUNT
};

/* Starts zeroed. */
typedef struct {
    void *memory[TUNE_BUFFER_COUNT]; /* NULL for a tensor that is not needed */
    size_t bytes[TUNE_BUFFER_COUNT];
} tune_buffers;

/* Running out of memory only clears `fit`. Free the buffers whether or not this fails. */
const char *tune_buffers_allocate(tune_buffers *buffers, const convrig_problem *problem,
                                  bool with_expected, bool *fit);
const char *tune_buffers_fill_with_noise(const tune_buffers *buffers, void *stream);
/* Returns `earlier` if that is a failure. */
const char *tune_buffers_free(tune_buffers *buffers, const char *earlier);

#endif
