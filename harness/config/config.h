/* Reads configs into a flat list of cases, each with one type and one direction.
 * An error reads "file:line:column: cause". */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "config/spec.h"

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

#endif
