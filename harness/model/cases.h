/* A case is a problem with a name. */
#ifndef MODEL_CASES_H
#define MODEL_CASES_H

#include "base/alloc.h"
#include "model/problem.h"

typedef struct {
    char *suite, *name;
    conv_problem problem;
    int64_t count; /* how often the network runs it */
    bool few_trials;
} conv_case;

typedef struct {
    conv_case *items;
    size_t count;
} case_list;

/* A glob is tried on "case" and on "suite/case". */
bool case_matches_any(const conv_case *item, const string_list *globs);
/* Keeps the cases that match a filter, if there is any, and no exclusion. */
void case_list_select(case_list *cases, const string_list *filters, const string_list *exclusions);
/* Copies the names. The case that it returns is valid until the next is added. */
conv_case *case_list_add(case_list *cases, const char *suite, const char *name,
                         const conv_problem *problem, int64_t count);
void case_list_free(case_list *cases);

#endif
