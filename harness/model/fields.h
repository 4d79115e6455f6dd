/* One table of a problem's fields. Its CSV columns, its name and its YAML follow from it. */
#ifndef MODEL_FIELDS_H
#define MODEL_FIELDS_H

#include "model/problem.h"

typedef struct {
    const char *column;
    size_t offset;
    /* For a size that has a default: its key in a config, and its letter in a name. */
    const char *key, *letter;
    int64_t least;            /* which is also that default */
    const named_value *words; /* NULL for a number */
    bool inferred;            /* from the others */
} problem_field;

/* The table starts with these. */
enum { FIELD_DIRECTION, FIELD_DTYPE, FIELD_OUTPUT_DTYPE };
enum { FIELD_COUNT = sizeof(conv_problem) / sizeof(int64_t) };

extern const problem_field problem_fields[];

int64_t field_get(const problem_field *field, const conv_problem *problem);
void field_set(const problem_field *field, conv_problem *problem, int64_t value);

#endif
