/* How a filter's taps meet the positions of an output. */
#ifndef CHECK_TAPS_H
#define CHECK_TAPS_H

#include "model/roles.h"

/* Whether the window at this position has a tap on padding. */
bool taps_see_padding(const conv_problem *problem, const int64_t at[TENSOR_AXES]);

/* Whether several taps reach this position of the padded tensor. */
bool taps_overlap(const conv_problem *problem, const int64_t at[TENSOR_AXES]);

/* The positions of one plane for which that holds. */
int64_t taps_count_overlaps(const conv_problem *problem);

#endif
