/* Puts failures into words. */
#ifndef CHECK_EXPLAIN_H
#define CHECK_EXPLAIN_H

#include "check/judge.h"
#include "check/outcome.h"

/* The kinds of undeclared math to try, tightest bound first, since a looser one passes more. */
extern const named_value math_by_tightness[];

/* Records a fill's errors, or explains a failure. `when` is such as "in the exact fill", and `kind`
 * is the fill, or FILL_REAL for a user's own tensors. Returns the kinds of math that the errors of
 * a failure are small enough for. */
uint32_t explain_judgement(const conv_problem *problem, const judgement *judged, fill_kind kind,
                           const char *when, outcome *result);

/* Whether the wrong values show one of the known faults. */
bool explain_finds_symptom(const mismatch *wrong);

typedef struct {
    const char *axes[AXIS_COUNT];
    const char *border; /* the elements that padding or strides set apart */
    const char *plain_order;
} output_words;

output_words words_for_output(const conv_problem *problem);

/* "only the last output column", "everywhere", or "scattered". */
void explain_position(const mismatch *wrong, const conv_problem *problem, char *text, size_t size);

#endif
