#include "session/known.h"

#include "check/runner.h"
#include "config/syntax.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { KEY_CASE, KEY_BACKEND, KEY_DTYPE, KEY_DIRECTION, KEY_REASON, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"case", "backend", "dtype", "direction", "reason"};

static bool read_text(const reader *in, const node *at, const char *what, char **text)
{
    const char *value = NULL;
    if (at && !node_string(in, at, what, &value))
        return false;
    *text = alloc_string_or_null(value);
    return true;
}

static bool read_entry(const reader *in, const node *mapping, known_failure *entry)
{
    const node *values[KEY_COUNT];
    if (!node_fields(in, mapping, "a known failure", keys, KEY_COUNT, values) ||
        !read_text(in, values[KEY_CASE], "case", &entry->name) ||
        !read_text(in, values[KEY_BACKEND], "backend", &entry->backend) ||
        !read_text(in, values[KEY_REASON], "reason", &entry->reason) ||
        (values[KEY_DTYPE] &&
         !node_words(in, values[KEY_DTYPE], "dtype", dtype_names, &entry->dtypes)) ||
        (values[KEY_DIRECTION] &&
         !node_words(in, values[KEY_DIRECTION], "direction", direction_names, &entry->directions)))
        return false;
    if (!entry->name)
        return node_fail(in, mapping, "a known failure needs a `case`; '*' matches all");
    return entry->reason || node_fail(in, mapping, "a known failure needs a `reason`");
}

static bool read_entries(const reader *in, const node *root, known_list *list)
{
    if (root->kind != NODE_LIST)
        return node_fail(in, root,
                         "expected a list such as `- {case: conv1, backend: mine, dtype: "
                         "f16, reason: ...}`, not %s",
                         node_describe(root).text);
    for (int i = 0; i < root->length; i++) {
        list->items = alloc_grow(list->items, list->count, sizeof *list->items);
        list->items[list->count] = (known_failure){0};
        if (!read_entry(in, node_item(root, i), &list->items[list->count++]))
            return false;
    }
    return true;
}

bool known_read(const char *path, known_list *list, error *err)
{
    reader in = {path, err};
    node_pool pool = {0};
    const node *documents = syntax_read_file(&in, &pool);
    bool ok = documents != NULL;
    for (int i = 0; ok && i < documents->length; i++)
        ok = read_entries(&in, node_item(documents, i), list);
    node_pool_free(&pool);
    return ok;
}

/* A name without options stands for all its variants. */
static bool matches_backend(const char *glob, const char *label)
{
    return strcmp(glob, label) == 0 || fnmatch(glob, label, 0) == 0 ||
           fnmatch(glob, runner_name(label).text, 0) == 0;
}

const char *known_reason(const known_list *list, const conv_case *item, const char *backend_label,
                         row_status status)
{
    if (!status_has_run(status))
        return NULL;
    for (size_t i = 0; i < list->count; i++) {
        known_failure *each = &list->items[i];
        if ((!each->dtypes || each->dtypes & item->problem.dtype) &&
            (!each->directions || each->directions & item->problem.direction) &&
            (!each->backend || matches_backend(each->backend, backend_label)) &&
            case_matches_any(item, &(string_list){&each->name, 1}))
            return each->reason;
    }
    return NULL;
}

void known_free(known_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].name);
        free(list->items[i].backend);
        free(list->items[i].reason);
    }
    free(list->items);
    *list = (known_list){0};
}
