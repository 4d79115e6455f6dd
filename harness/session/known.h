/* --known-failures: a YAML list of the cases that may fail, each with a reason. */
#ifndef SESSION_KNOWN_H
#define SESSION_KNOWN_H

#include "model/cases.h"
#include "model/status.h"

/* What is NULL or 0 matches anything. */
typedef struct {
    char *name, *backend; /* globs */
    uint64_t dtypes, directions;
    char *reason;
} known_failure;

typedef struct {
    known_failure *items;
    size_t count;
} known_list;

bool known_read(const char *path, known_list *list, error *err);

/* The reason of the first entry that matches a row that passed or failed; else NULL. */
const char *known_reason(const known_list *list, const conv_case *item, const char *backend_label,
                         row_status status);

void known_free(known_list *list);

#endif
