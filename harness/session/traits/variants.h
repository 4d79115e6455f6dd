/* Makes cases that differ from another in one thing. */
#ifndef SESSION_TRAITS_VARIANTS_H
#define SESSION_TRAITS_VARIANTS_H

#include "model/problem.h"

/* Start from {0}. */
typedef struct {
    conv_problem *items;
    size_t count;
} problem_list;

/* Infers its output's size. Leaves out one that is not valid, or that the list has. */
void problem_list_add(problem_list *list, conv_problem problem);

/* For a changed filter, stride, dilation or padding. Adds it with an input that keeps the output's
 * size, and with the input as it is. */
void problem_list_add_window(problem_list *list, const conv_problem *original,
                             conv_problem changed);

/* Each can be set without regard to the others. Channels and filters are those of one group, and
 * taps are the filter's columns. Slices, rows and columns are the output's, or the input's if
 * transposed. */
typedef enum {
    SIZE_IMAGES,
    SIZE_CHANNELS,
    SIZE_FILTERS,
    SIZE_GROUPS,
    SIZE_SLICES,
    SIZE_ROWS,
    SIZE_COLUMNS,
    SIZE_TAPS,
    SIZE_COUNT
} size_id;

int64_t size_of(const conv_problem *problem, size_id which);
/* Whether the problem is of a kind that has that size to vary. */
bool has_size(const conv_problem *problem, size_id which);

/* The other tensor follows. The result may not be valid. */
conv_problem with_size(conv_problem problem, size_id which, int64_t size);

#endif
