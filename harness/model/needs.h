/* The words for a problem's needs and a backend's `takes`, across the tables that hold them. */
#ifndef MODEL_NEEDS_H
#define MODEL_NEEDS_H

#include "model/problem.h"

/* The types, the features and the activations, but not the directions. Ends with a NULL name. */
const named_value *takes_names(void);

/* Some bits of a problem's needs: the types among them, else the directions, else the rest. */
short_text names_of_needs(uint64_t bits);

#endif
