/* The parts of the benchdnn importer: benchdnn.c walks the batch files, benchdnn_options.c keeps
 * the options in force, benchdnn_epilogue.c reads those that give the epilogue, benchdnn_variants.c
 * multiplies their lists, and benchdnn_descriptor.c reads a shape. */
#ifndef IMPORT_BENCHDNN_H
#define IMPORT_BENCHDNN_H

#include "import/layers.h"

#include <regex.h>

enum { MOST_IN_A_LIST = 64, MOST_COMBINATIONS = 512, MOST_ATTRIBUTES = 8, MOST_REMARKS = 32 };
enum { FWD = 1, FWD_BIAS = 2, BWD_DATA = 4, BWD_WEIGHTS = 8, BWD_WEIGHTS_BIAS = 16 };
enum { OFF = 1, ON = 2 };
enum { POST_OPS, SCALES, OUTPUT_SCALES, ZERO_POINTS, EPILOGUE_LISTS };

typedef enum { DRIVER_UNSTATED, DRIVER_CONV, DRIVER_DECONV, DRIVER_OTHER } benchdnn_driver;

/* What one item of a list adds to a problem. */
typedef struct {
    uint64_t needs;
    double alpha, zero_point_input, zero_point_output;
    uint64_t residual_type; /* 0 for the output's */
    double residual_zero_point;
    bool residual_differs; /* it has a scale, or a type that convrig lacks */
    bool scaled_last;      /* by dst's scale, which follows the post-ops */
    bool only_2d;          /* the residual's mask has four axes */
} benchdnn_epilogue;

/* Each cuts up the item, and returns NULL or the reason that convrig cannot express it. */
const char *benchdnn_read_post_ops(char *item, benchdnn_epilogue *into);
const char *benchdnn_read_scales(char *item, benchdnn_epilogue *into);
const char *benchdnn_read_output_scale(char *item, benchdnn_epilogue *into);
const char *benchdnn_read_zero_points(char *item, benchdnn_epilogue *into);

/* Each item is either here or has its reason here. */
typedef struct {
    benchdnn_epilogue items[MOST_IN_A_LIST];
    const char *reasons[MOST_IN_A_LIST];
    int count, reason_count;
} benchdnn_list;

typedef struct {
    benchdnn_driver driver;
    uint64_t directions, biases;       /* a bit for every distinct value in the option's list */
    uint64_t types[MOST_IN_A_LIST][3]; /* of src, wei and dst; 0 for one that convrig lacks */
    int64_t batches[MOST_IN_A_LIST];
    int type_count, batch_count;
    benchdnn_list epilogues[EPILOGUE_LISTS];
    /* For the attributes that convrig lacks: whether some item sets one, and whether all do. */
    const char *attribute_reasons[MOST_ATTRIBUTES];
    bool never_neutral[MOST_ATTRIBUTES];
    regex_t *match;
} benchdnn_options;

/* `words` has a space before and after each. */
bool benchdnn_is_among(const char *words, const char *word);
/* Whether the text starts with a key of a shape, and a number. */
bool benchdnn_starts_with_shape(const char *text);
/* 0 for one that convrig lacks. */
uint64_t benchdnn_type(const char *name);

/* Sets the defaults, but keeps the driver. The options must be zeroed or in use, and hold no memory
 * afterwards. */
void benchdnn_reset(benchdnn_options *options);
/* Any option but --batch; it may cut up `value`. An option that is not `known` is ignored. */
bool benchdnn_set(benchdnn_options *options, const char *name, char *value, bool *known,
                  error *err);

typedef struct {
    uint64_t needs;
    double alpha, zero_point_input, zero_point_output;
    bool only_2d;
} benchdnn_variant;

typedef struct {
    const char *texts[MOST_REMARKS];
    int count;
} benchdnn_remarks;

/* The distinct results of multiplying the lists, but for the batch sizes. */
typedef struct {
    benchdnn_variant items[4 * MOST_COMBINATIONS]; /* in each direction, and with a bias */
    int count;
    benchdnn_remarks reasons, notes;
} benchdnn_variants;

bool benchdnn_multiply(const benchdnn_options *options, benchdnn_variants *variants, error *err);
void benchdnn_apply(const benchdnn_variant *variant, conv_problem *problem);

typedef struct {
    conv_problem problem; /* with no type or direction */
    char name[256];
    int64_t count;
} benchdnn_descriptor;

bool benchdnn_read_descriptor(const char *text, bool transposed, benchdnn_descriptor *descriptor,
                              error *err);

#endif
