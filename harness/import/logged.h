/* A convolution as logs and bug reports state it: by the sizes of its tensors. */
#ifndef IMPORT_LOGGED_H
#define IMPORT_LOGGED_H

#include "import/layers.h"
#include "import/span.h"

typedef struct {
    number_list input, filter; /* N C and K C/groups, then the spatial axes */
    /* One for each spatial axis; more are ignored. `output` and `pad_after` may be empty. */
    number_list pad, pad_after, stride, dilation, output;
    number_list stated_output; /* with N and K, only to be checked. It may be empty. */
    int64_t groups, count;
    uint64_t directions, types[3]; /* of x, w and y; 0 for one that convrig lacks */
    uint64_t epilogue;             /* for forward */
    double alpha;                  /* of leaky_relu */
} logged_layer;

/* Equal for two records of one layer, if they have the same `reason` or none. */
uint64_t logged_layer_hash(const logged_layer *layer, const char *reason);

extern const char REASON_INCOMPLETE[], REASON_MISFIT[], NOTE_UNFLIPPED[], NOTE_PLAIN_GRADIENT[];

/* Adds it in each of its directions, or leaves it out with the reason. */
void logged_layer_add(const logged_layer *given, const char *name, const char *place,
                      layer_set *layers);

/* Sets the trailing pad that gives this output. Of several, it takes one like the leading pad. */
void logged_fit_output(conv_axis *axis, int64_t output);

/* From a name such as HALF, float16 or f16, to the end of its word. 0 if convrig lacks it. */
uint64_t logged_type(span name);

#endif
