/* Known failures: YAML lists of what may fail, each with a reason. One comes from --known-failures,
 * and a built-in backend may have its own, as NAME.known.yaml beside its module. The user's comes
 * first, and the first entry that matches gives the reason. An entry with `algorithm` or `detail`
 * describes a kind of fault, so it applies only to rows that fail. */
#ifndef SESSION_KNOWN_H
#define SESSION_KNOWN_H

#include "model/cases.h"
#include "results/row.h"
#include "runner/backend.h"

/* Of one of the problem's numbers. */
typedef struct {
    const problem_field *field;
    int64_t least, most;
    bool odd;
} size_range;

/* What is NULL, 0 or empty matches anything. */
typedef struct {
    char *name, *backend; /* globs */
    uint64_t dtypes, directions;
    string_list algorithms, details; /* globs, of which one must occur in the cell */
    size_range sizes[FIELD_COUNT];
    int size_count;
    char *reason;
} known_failure;

typedef struct {
    known_failure *items;
    size_t count;
} known_list;

bool known_read(const char *path, known_list *list, error *err);
bool known_read_built_in(const backend_list *backends, known_list *list, error *err);

/* Sets `known` to the reason of the first entry that matches a row that passed or failed, and
 * clears it otherwise. It reads only cells that a CSV stores, so a resumed row fares alike. */
void known_mark(const known_list *list, const conv_case *item, result_row *row);

void known_free(known_list *list);

#endif
