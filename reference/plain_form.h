/* A transposed convolution is a plain one with x and y exchanged, in which forward and backward
 * data change places. So the rest of the reference knows only plain ones, whose dx may have an
 * epilogue. */
#ifndef REFERENCE_PLAIN_FORM_H
#define REFERENCE_PLAIN_FORM_H

#include "reference.h"

typedef struct {
    convrig_problem problem;
    reference_inputs in; /* with no bias unless the output gets one */
} plain_form;

plain_form plain_form_of(const convrig_problem *problem, const reference_inputs *in);

/* Adds the channel's bias, and applies the activation. */
double plain_form_epilogue(const plain_form *self, int64_t channel, double sum);

#endif
