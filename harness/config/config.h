/* Reads configs into a flat list of cases, each with one type and one direction.
 * An error reads "file:line:column: cause". */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "base/alloc.h"
#include "model/problem.h"

/* Strides, dilations and pads stay within 32 bits, so that kernels' index sums cannot overflow. */
enum { CONFIG_MOST_CASES = 1000000, CONFIG_LARGEST_STEP = INT32_MAX };

typedef struct {
    char *suite, *name;
    convrig_problem problem;
    int64_t count; /* how often the network runs it */
} conv_case;

typedef struct {
    conv_case *items;
    size_t count;
} case_list;

/* From the command line. Zero leaves the config's value. */
typedef struct {
    uint64_t dtypes, directions;
    int64_t batch;
} config_overrides;

/* The top-level keys that describe the tensors of an exchange folder. */
typedef struct {
    bool has_layout, has_seed;
    convrig_layout layout;
    char fill[32];
    int64_t seed;
} config_tensors;

/* `source` is a path, or the name of an installed suite. `tensors` may be NULL. */
bool config_load(const char *source, const config_overrides *overrides, case_list *cases,
                 config_tensors *tensors, error *err);

/* One case, as given to --case. */
bool config_load_case(const char *text, const config_overrides *overrides, case_list *cases,
                      error *err);

string_list config_suites(void);
void config_print_keys(FILE *out);

/* One or more distinct problems. A case whose name is empty is printed without one. */
void config_print(FILE *out, const char *suite, const case_list *cases);
/* In double quotes, escaping what YAML forbids or would take for a line break. */
void config_print_quoted(FILE *out, const char *text);

/* A glob is tried on "case" and on "suite/case". */
bool case_matches_any(const conv_case *item, const string_list *globs);
/* Keeps the cases that match a filter, if there is any, and no exclusion. */
void case_list_select(case_list *cases, const string_list *filters, const string_list *exclusions);
/* Copies the names. */
void case_list_add(case_list *cases, const char *suite, const char *name,
                   const convrig_problem *problem, int64_t count);
void case_list_free(case_list *cases);

#endif
