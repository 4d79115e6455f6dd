/* Each backend's time over a suite, weighted by the cases' counts, for each type and direction.
 * A total covers only the cases that all of its backends ran, so that totals can be compared. */
#ifndef RENDER_TOTALS_H
#define RENDER_TOTALS_H

#include "results/tally.h"
#include "results/times.h"

/* Both are 0 where there is none, and for a swept backend, whose totals are with its winners. */
typedef struct {
    time_sum sum;
    double speedup;
} case_time;

typedef struct {
    size_t section;
    double flops;     /* times its count */
    case_time *times; /* one for each backend */
} timed_case;

typedef struct {
    string_list sections; /* "resnet50, f32" */
    timed_case *cases;
    size_t case_count;
} totals;

/* The backends that a total is for, by how many cases of the section they timed. */
typedef enum { TIMED_ANY, TIMED_ALL } total_scope;

typedef struct {
    bool present; /* the backend is in the scope */
    size_t cases_in_all;
    time_sum sum;
    double flops;
    double mean_speedup; /* the geometric mean of the cases', or 0 */
} backend_total;

/* `rows` has one for each backend, in the same order every time. */
void totals_add(totals *self, const result_row *rows, size_t backend_count);
backend_total totals_for(const totals *self, size_t section, total_scope scope, size_t which,
                         size_t backend_count);
void totals_print(const totals *self, const tally *counts, int backend_width);
void totals_free(totals *self);

#endif
