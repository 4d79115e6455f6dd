/* The parts of the benchdnn importer: benchdnn.c walks the batch files, benchdnn_options.c keeps
 * the options in force, and benchdnn_descriptor.c reads a shape. */
#ifndef IMPORT_BENCHDNN_H
#define IMPORT_BENCHDNN_H

#include "import/layers.h"

#include <regex.h>

enum { MOST_BATCH_SIZES = 64, MOST_ATTRIBUTES = 16, MOST_VARIANTS = 32, MOST_REASONS = 32 };

typedef enum { DRIVER_UNSTATED, DRIVER_CONV, DRIVER_DECONV, DRIVER_OTHER } benchdnn_driver;

/* Each set has a bit for every distinct value in the option's list. */
typedef struct {
    benchdnn_driver driver;
    uint64_t directions, types, biases, post_ops;
    uint64_t attributes[MOST_ATTRIBUTES];
    int64_t batches[MOST_BATCH_SIZES];
    int batch_count;
    regex_t *match;
} benchdnn_options;

/* The distinct results of multiplying the lists, but for the batch sizes. */
typedef struct {
    uint64_t needs[MOST_VARIANTS];
    const char *reasons[MOST_REASONS];
    int count, reason_count;
    bool bias_gradient;
} benchdnn_variants;

/* Sets the defaults, but keeps the driver. The options must be zeroed or in use, and hold no memory
 * afterwards. */
void benchdnn_reset(benchdnn_options *options);
/* Any option but --batch; it may cut up `value`. An option that is not `known` is ignored. */
bool benchdnn_set(benchdnn_options *options, const char *name, char *value, bool *known,
                  error *err);
benchdnn_variants benchdnn_multiply(const benchdnn_options *options);

typedef struct {
    conv_problem problem; /* with no type or direction */
    char name[256];
    int64_t count;
} benchdnn_descriptor;

bool benchdnn_read_descriptor(const char *text, bool transposed, benchdnn_descriptor *descriptor,
                              error *err);

#endif
