/* One table of a problem's fields. Its CSV columns, its identity and the sizes in a list of known
 * failures follow from it. */
#ifndef MODEL_FIELDS_H
#define MODEL_FIELDS_H

#include "model/problem.h"

typedef struct {
    const char *column;
    size_t offset;
    int64_t least;
    const named_value *words; /* NULL for a number */
    bool inferred;            /* from the others */
    bool is_real;             /* a double, which may be negative */
    bool optional;            /* older files lack it, and their rows have its least value */
} problem_field;

/* The table starts with these. */
enum { FIELD_DIRECTION, FIELD_DTYPE, FIELD_OUTPUT_DTYPE };
enum { FIELD_COUNT = sizeof(conv_problem) / sizeof(int64_t) };

extern const problem_field problem_fields[];

/* A real field's bits, for these two. */
int64_t field_get(const problem_field *field, const conv_problem *problem);
void field_set(const problem_field *field, conv_problem *problem, int64_t value);

/* A real field, with the fewest digits that give the same f32. */
double field_get_real(const problem_field *field, const conv_problem *problem);
void field_set_real(const problem_field *field, conv_problem *problem, double value);

#endif
