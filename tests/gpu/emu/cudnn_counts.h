/* What the deviceless cuDNN has been asked for, from its function emu_cudnn_counts. */
#ifndef EMU_CUDNN_COUNTS_H
#define EMU_CUDNN_COUNTS_H

#include <stdint.h>

typedef struct {
    int64_t plans;
    int64_t on_tensor_cores; /* or on an engine that narrows its inputs */
    int64_t compiled;        /* at run time */
    int64_t fallback_lists;
} cudnn_counts;

#endif
