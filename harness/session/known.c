#include "session/known.h"

#include "base/files.h"
#include "config/syntax.h"
#include "runner/sweep.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    KEY_CASE,
    KEY_BACKEND,
    KEY_DTYPE,
    KEY_DIRECTION,
    KEY_SIZES,
    KEY_ALGORITHM,
    KEY_DETAIL,
    KEY_REASON,
    KEY_COUNT
};
static const char *const keys[KEY_COUNT] = {"case",  "backend",   "dtype",  "direction",
                                            "sizes", "algorithm", "detail", "reason"};

static bool read_text(const reader *in, const node *at, const char *what, char **text)
{
    const char *value = NULL;
    if (at && !node_string(in, at, what, &value))
        return false;
    *text = alloc_string_or_null(value);
    return true;
}

/* One glob or a list of them, each for any part of a cell. */
static bool read_globs(const reader *in, const node *at, const char *what, string_list *globs)
{
    if (!at)
        return true;
    bool is_list = at->kind == NODE_LIST && !at->has_text;
    if (is_list && !at->length)
        return node_fail(in, at, "`%s` is an empty list; leave it out to match all", what);
    for (int i = 0; i < (is_list ? at->length : 1); i++) {
        const char *glob;
        if (!node_string(in, is_list ? node_item(at, i) : at, what, &glob))
            return false;
        string_list_take(globs, alloc_format("*%s*", glob));
    }
    return true;
}

/* 3, [1, 15] or odd. */
static bool read_range(const reader *in, const node *at, size_range *range)
{
    const char *what = range->field->column;
    if (at->has_text && strcmp(at->text, "odd") == 0) {
        *range = (size_range){range->field, 1, INT64_MAX, .odd = true};
        return true;
    }
    bool is_list = at->kind == NODE_LIST;
    if (is_list && at->length != 2)
        return node_fail(in, at, "%s must be a number, [least, most] or odd, not %s", what,
                         node_describe(at).text);
    return node_integer(in, is_list ? node_item(at, 0) : at, what, 0, INT32_MAX, &range->least) &&
           node_integer(in, is_list ? node_item(at, 1) : at, what, range->least, INT32_MAX,
                        &range->most);
}

static bool read_sizes(const reader *in, const node *at, known_failure *entry)
{
    const problem_field *fields[FIELD_COUNT];
    const char *names[FIELD_COUNT];
    const node *values[FIELD_COUNT];
    int count = 0;
    for (const problem_field *each = problem_fields; each < problem_fields + FIELD_COUNT; each++) {
        fields[count] = each;
        names[count] = each->column;
        count += !each->words && !each->is_real;
    }
    if (!node_fields(in, at, "`sizes`", names, count, values))
        return false;
    for (int i = 0; i < count; i++) {
        if (!values[i])
            continue;
        size_range *range = &entry->sizes[entry->size_count++];
        range->field = fields[i];
        if (!read_range(in, values[i], range))
            return false;
    }
    return true;
}

static bool describes_a_fault(const known_failure *entry)
{
    return entry->algorithms.count || entry->details.count;
}

static bool read_entry(const reader *in, const node *mapping, known_failure *entry)
{
    const node *values[KEY_COUNT];
    if (!node_fields(in, mapping, "a known failure", keys, KEY_COUNT, values) ||
        !read_text(in, values[KEY_CASE], "case", &entry->name) ||
        !read_text(in, values[KEY_BACKEND], "backend", &entry->backend) ||
        (values[KEY_SIZES] && !read_sizes(in, values[KEY_SIZES], entry)) ||
        !read_globs(in, values[KEY_ALGORITHM], "algorithm", &entry->algorithms) ||
        !read_globs(in, values[KEY_DETAIL], "detail", &entry->details) ||
        !read_text(in, values[KEY_REASON], "reason", &entry->reason) ||
        (values[KEY_DTYPE] &&
         !node_words(in, values[KEY_DTYPE], "dtype", dtype_names, &entry->dtypes)) ||
        (values[KEY_DIRECTION] &&
         !node_words(in, values[KEY_DIRECTION], "direction", direction_names, &entry->directions)))
        return false;
    if (!entry->name && !describes_a_fault(entry))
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

/* A plug-in gets no such list: it must not excuse itself. */
bool known_read_built_in(const backend_list *backends, known_list *list, error *err)
{
    bool ok = true;
    for (const backend *each = backends->items; ok && each < backends->items + backends->count;
         each++) {
        const runner *kernel = each->runner;
        if (kernel->given_as || backend_list_find(backends, kernel->label) != each)
            continue;
        char *path = installed_path(
            text_short("lib/convrig/backends/%s.known.yaml", runner_name(kernel->label).text).text);
        ok = access(path, F_OK) != 0 || known_read(path, list, err);
        free(path);
    }
    return ok;
}

/* A name without options stands for all its variants. */
static bool matches_backend(const char *glob, const char *label)
{
    return strcmp(glob, label) == 0 || fnmatch(glob, label, 0) == 0 ||
           fnmatch(glob, runner_name(label).text, 0) == 0;
}

static bool matches_combination(const char *spec, const char *label)
{
    string_list globs = {0};
    bool found = matches_backend(spec, label);
    if (!found && sweep_has_lists(spec))
        sweep_expand(spec, &globs, &(error){0});
    for (size_t i = 0; !found && i < globs.count; i++)
        found = matches_backend(globs.items[i], label);
    string_list_free(&globs);
    return found;
}

static bool matches_cell(const string_list *globs, const char *text)
{
    for (size_t i = 0; i < globs->count; i++)
        if (fnmatch(globs->items[i], text, 0) == 0)
            return true;
    return globs->count == 0;
}

/* A list may quote the words of earlier releases, which called a fill a pass. */
static bool matches_detail(const string_list *globs, const char *detail)
{
    char *earlier = alloc_string(detail);
    for (char *word = strstr(earlier, " fill"); word; word = strstr(word, " fill"))
        memcpy(word, " pass", sizeof " pass" - 1);
    bool found = matches_cell(globs, detail) || matches_cell(globs, earlier);
    free(earlier);
    return found;
}

static bool matches_sizes(const known_failure *entry, const conv_problem *problem)
{
    for (const size_range *each = entry->sizes; each < entry->sizes + entry->size_count; each++) {
        int64_t size = field_get(each->field, problem);
        if (size < each->least || size > each->most || (each->odd && size % 2 == 0))
            return false;
    }
    return true;
}

/* An entry for a kind of fault does not claim that every case has it, so a pass is no news. */
static bool matches(known_failure *entry, const conv_case *item, const result_row *row)
{
    return (describes_a_fault(entry) ? status_is_failure(row->status)
                                     : status_has_run(row->status)) &&
           (!entry->dtypes || entry->dtypes & item->problem.dtype) &&
           (!entry->directions || entry->directions & item->problem.direction) &&
           (!entry->backend ||
            matches_combination(entry->backend, row_text(row, COLUMN_BACKEND))) &&
           (!entry->name || case_matches_any(item, &(string_list){&entry->name, 1})) &&
           matches_sizes(entry, &item->problem) &&
           matches_cell(&entry->algorithms, row_text(row, COLUMN_ALGORITHM)) &&
           matches_detail(&entry->details, row_text(row, COLUMN_DETAIL));
}

void known_mark(const known_list *list, const conv_case *item, result_row *row)
{
    const char *reason = NULL;
    for (size_t i = 0; !reason && i < list->count; i++)
        if (matches(&list->items[i], item, row))
            reason = list->items[i].reason;
    row_set_text(row, COLUMN_KNOWN, reason);
}

void known_free(known_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].name);
        free(list->items[i].backend);
        string_list_free(&list->items[i].algorithms);
        string_list_free(&list->items[i].details);
        free(list->items[i].reason);
    }
    free(list->items);
    *list = (known_list){0};
}
