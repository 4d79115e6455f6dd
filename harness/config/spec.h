/* A case as a config states it, before its sweeps, lists and spellings are resolved. */
#ifndef CONFIG_SPEC_H
#define CONFIG_SPEC_H

#include "config/node.h"
#include "model/cases.h"

/* Strides, dilations and pads stay within 32 bits, so that kernels' index sums cannot overflow. */
enum { CONFIG_MOST_CASES = 1000000, CONFIG_LARGEST_STEP = INT32_MAX };

/* From the command line. Zero leaves the config's value. */
typedef struct {
    uint64_t dtypes, directions;
    int64_t batch;
    const char *settings; /* keys for every case, in a config's syntax; or NULL */
} config_overrides;

typedef enum {
    KEY_NAME,
    KEY_INPUT,
    KEY_IN_CHANNELS,
    KEY_INPUT_SIZE,
    KEY_FILTER,
    KEY_OUT_CHANNELS,
    KEY_KERNEL_SIZE,
    KEY_DATA_FORMAT,
    KEY_STRIDE,
    KEY_PAD,
    KEY_PAD_MODE,
    KEY_PAD_VALUES,
    KEY_DILATION,
    KEY_TRANSPOSED,
    KEY_OUTPUT_PADDING,
    KEY_OUTPUT_SIZE,
    KEY_GROUPS,
    KEY_BIAS,
    KEY_SCALE,
    KEY_RESIDUAL,
    KEY_ACTIVATION,
    KEY_ALPHA,
    KEY_ZERO_POINT,
    KEY_DTYPE,
    KEY_OUTPUT_DTYPE,
    KEY_DIRECTION,
    KEY_BATCH,
    KEY_COUNT,
    KEY_TRIALS,
    KEY_SWEEP, /* last: the keys before it can be swept */
    KEY_TOTAL
} case_key;

typedef enum { PAD_GIVEN, PAD_VALID, PAD_SAME, PAD_SAME_LOWER } pad_mode;

typedef struct {
    int64_t sizes[TENSOR_AXES], axes;
} spec_shape;

/* Stands for the depth's values where a key gives only those of the height and the width. */
enum { NO_DEPTH = -1 };

/* Only 64-bit fields, so that two can be compared as bytes. */
typedef struct {
    spec_shape input, filter, output_size;
    int64_t in_channels, input_size[SPATIAL_AXES], out_channels, kernel_size[SPATIAL_AXES];
    int64_t stride[SPATIAL_AXES], dilation[SPATIAL_AXES], output_padding[SPATIAL_AXES];
    int64_t pad[2 * SPATIAL_AXES];
    int64_t groups, batch, count;
    int64_t zero_point[2]; /* of the input, and of the output */
    double alpha;
    uint64_t padding, pad_mode; /* the word in `pad`, and that in `pad_mode` */
    uint64_t channels_last, transposed, bias, scale, residual, activation, dtypes, output_dtype,
        directions, few_trials;
} case_values;

/* One way to write a key. */
typedef struct {
    const char *name;
    case_key key;
    const char *help; /* NULL for another framework's spelling */
} spelling;

typedef struct {
    const spelling *spelled; /* NULL if the key is not set */
    const node *value;
    int level; /* a higher one wins: the defaults, merged mappings, the case, its sweep */
} key_source;

/* Borrows from the tree, and is copied freely. */
typedef struct {
    const node *mapping; /* the last one that was applied */
    case_values values;
    key_source source[KEY_TOTAL];
    key_source axes[KEY_SWEEP]; /* each with its list of values */
    int axis_count, level;
    int own_levels; /* above this, a key is from --set; 0 if there is none */
    bool batch_replaces_n;
} case_spec;

/* Ends with a NULL name. */
extern const spelling spec_spellings[];
/* NULL if it is no key. */
const spelling *spec_find_spelling(const char *name);
bool spec_read_value(const reader *in, const spelling *spelled, const node *at, case_values *into);

case_spec spec_defaults(void);
bool spec_set(const reader *in, key_source source, case_spec *spec);
void spec_drop_axis(case_spec *spec, case_key key);

/* A value that was read without error, for a name or a message: "2", "2x1" or "top1xleft2". */
short_text spec_value_text(const node *value);

/* Applies a mapping on top of `spec`. */
bool spec_read(const reader *in, const node *mapping, const char *what, case_spec *spec);

/* The completed problem, with no type or direction. `batch`, unless 0, replaces any N. */
bool spec_resolve(const case_spec *spec, int64_t batch, conv_problem *problem, case_key *culprit,
                  error *err);

typedef enum { VARIANT_MADE, VARIANT_ABSENT, VARIANT_WRONG } variant_status;

/* Gives a resolved problem one of the spec's types and directions, with its epilogue. A variant
 * that cannot be is absent, and `err` says why. Under `overridden` types or keys, what the config
 * itself says gives way where it no longer fits. */
variant_status spec_set_variant(const case_spec *spec, uint64_t dtype, uint64_t direction,
                                bool overridden, conv_problem *problem, case_key *culprit,
                                error *err);

typedef struct {
    reader in;
    const char *suite;
    const config_overrides *overrides;
    case_list *cases; /* if NULL, the cases are only counted */
    double case_count, name_bytes;
    const node *settings; /* the overrides', parsed */
    error absence;        /* why the last case with no variant had none */
} expansion;

/* Adds one case for each combination of swept values, type and direction. */
bool spec_expand(expansion *into, case_spec spec);

#endif
