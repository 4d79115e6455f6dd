/* The functions that a forward convolution may apply to its sums, in fp64. */
#ifndef MODEL_ACTIVATIONS_H
#define MODEL_ACTIVATIONS_H

#include "model/names.h"

typedef enum {
    CLAMPS_BELOW, /* it is max(z, f(-infinity)), which vector loops can check */
    CLAMPS,       /* at both ends. Like the first, it gives the same before rounding as after. */
    MULTIPLIES,   /* by alpha, with one rounding */
    BOUNDED,      /* smooth. Its usual formulas err by a few ulps of 1. */
    GATES,        /* z times a bounded function, so it errs by a few ulps of z */
} activation_form;

typedef struct {
    double (*apply)(double z, double alpha);
    activation_form form;
    /* The size of sums at which an error in them shows best in the output; 0 if any will do. */
    double steep_size;
    double lowest_at; /* where it turns from falling to rising; 0 if it never falls */
    double alpha;     /* the problem's */
} activation;

extern const named_value activation_names[];
#define ALL_ACTIVATIONS all_bits(activation_names)

#define DEFAULT_ALPHA ((double)0.01f)

activation activation_of(uint64_t bit, double alpha);

static inline double activate(const activation *self, double z)
{
    return self->apply(z, self->alpha);
}

/* The most that the output moves when z does by `distance`. `output` is that at z. */
double activation_spread(const activation *self, double z, double output, double distance);

#endif
