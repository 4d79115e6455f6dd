/* What a dispatch table holds, in either of its forms. */
#ifndef RENDER_DISPATCH_ENTRIES_H
#define RENDER_DISPATCH_ENTRIES_H

#include "results/winners.h"

/* One KEY=VALUE. A key alone has the value "true". */
typedef struct {
    char *key, *value;
} option_value;

typedef struct {
    const char *backend; /* its name */
    const tuned_layer *layer;
    conv_problem problem;
    option_value *options; /* of the layer's best */
    size_t option_count;
} dispatch_entry;

/* One entry for each backend and problem. */
typedef struct {
    dispatch_entry *items;
    size_t count;
} entry_list;

/* NULL if the entry lacks the key. */
const char *entry_value(const dispatch_entry *self, const char *key);

/* Whether the text is a whole number that would be printed the same again, so not 007 or +1. */
bool value_is_integer(const char *text);

void dispatch_print_json(FILE *out, const entry_list *entries);
void dispatch_print_header(FILE *out, const entry_list *entries);

#endif
