/* A problem as a name and as a config. Returned strings are the caller's to free. */
#ifndef MODEL_PRINT_H
#define MODEL_PRINT_H

#include "model/problem.h"

/* The values of one key of a config, such as `stride`. */
typedef struct {
    const char *key, *letter;
    int64_t values[2 * SPATIAL_AXES], unset;
    int count, axes; /* a pad has two values for each axis */
} key_values;

/* The keys of the shape that have defaults, by index, in full. Past the last, `key` is NULL. */
key_values problem_key_at(const conv_problem *problem, int index);
/* The tensor's four sizes, or five in 3D. */
short_text problem_dims_text(const conv_problem *problem, tensor_id id, const char *separator);

const char *problem_dtype_name(const conv_problem *problem);
const char *problem_direction_name(const conv_problem *problem);
/* "f16", "f16>f32", "f32 backward_data". */
short_text problem_type_name(const conv_problem *problem);
/* The same from the words, of which the last two may be empty. */
short_text type_name_from(const char *dtype, const char *output_dtype, const char *direction);

/* A name made of the shape, such as "1x3x8x8-4x3x3x3-s2-p1". */
char *problem_name(const conv_problem *problem);

/* The problem as one case in a config's syntax, leaving out what is at its default. */
char *problem_to_yaml(const conv_problem *problem);
/* Its alpha and zero points, where they are not the defaults, each after the separator. */
short_text problem_constants_to_yaml(const conv_problem *problem, const char *separator);

/* Only the keys of its shape, without braces. */
void problem_shape_to_yaml(const conv_problem *problem, char *yaml, size_t size);

#endif
