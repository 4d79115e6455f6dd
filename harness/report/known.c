#include "report/known.h"

#include "base/files.h"
#include "config/node.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { LARGEST_FILE = 16 << 20 };
enum { KEY_CASE, KEY_BACKEND, KEY_DTYPE, KEY_DIRECTION, KEY_REASON, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"case", "backend", "dtype", "direction", "reason"};

/* One word, or a list of them. */
static bool read_words(const reader *in, const yaml_node_t *node, const char *what,
                       const named_value *table, uint64_t *bits)
{
    bool is_list = node && node->type == YAML_SEQUENCE_NODE;
    int count = is_list ? node_length(node) : node != NULL;
    if (is_list && !count)
        return node_fail(in, node, "%s is an empty list; leave it out to match any", what);
    for (int i = 0; i < count; i++) {
        uint64_t bit;
        if (!node_word(in, is_list ? node_item(in, node, i) : node, what, table, &bit))
            return false;
        *bits |= bit;
    }
    return true;
}

static bool read_text(const reader *in, const yaml_node_t *node, const char *what, char **text)
{
    const char *value = NULL;
    if (node && !node_string(in, node, what, &value))
        return false;
    *text = alloc_string_or_null(value);
    return true;
}

static bool read_entry(const reader *in, const yaml_node_t *node, known_failure *entry)
{
    const yaml_node_t *values[KEY_COUNT];
    if (!node_fields(in, node, "a known failure", keys, KEY_COUNT, values, NULL) ||
        !read_text(in, values[KEY_CASE], "case", &entry->name) ||
        !read_text(in, values[KEY_BACKEND], "backend", &entry->backend) ||
        !read_text(in, values[KEY_REASON], "reason", &entry->reason) ||
        !read_words(in, values[KEY_DTYPE], "dtype", dtype_names, &entry->dtypes) ||
        !read_words(in, values[KEY_DIRECTION], "direction", direction_names, &entry->directions))
        return false;
    if (!entry->name)
        return node_fail(in, node, "a known failure needs a `case`; '*' matches all");
    return (entry->reason && *entry->reason) ||
           node_fail(in, node, "a known failure needs a `reason`");
}

static bool read_entries(const reader *in, const yaml_node_t *root, void *context)
{
    known_list *list = context;
    if (root->type != YAML_SEQUENCE_NODE)
        return node_fail(in, root,
                         "expected a list such as `- {case: conv1, backend: mine, dtype: "
                         "f16, reason: ...}`, not %s",
                         node_describe(root).text);
    for (int i = 0; i < node_length(root); i++) {
        list->items = alloc_grow(list->items, list->count, sizeof *list->items);
        list->items[list->count] = (known_failure){0};
        if (!read_entry(in, node_item(in, root, i), &list->items[list->count++]))
            return false;
    }
    return true;
}

bool known_read(const char *path, known_list *list, error *err)
{
    size_t length;
    char *text = file_read(path, LARGEST_FILE, &length, err);
    if (!text)
        return false;
    yaml_parser_t parser;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    bool ok =
        yaml_parser_load(&parser, &document) || error_fail(err, "%s: %s", path, parser.problem);
    if (ok) {
        const yaml_node_t *root = yaml_document_get_root_node(&document);
        ok = !root || read_entries(&(reader){path, &document, err}, root, list);
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
    free(text);
    return ok;
}

/* A name without options stands for all its variants. */
static bool matches_backend(const char *glob, const char *label)
{
    return strcmp(glob, label) == 0 || fnmatch(glob, label, 0) == 0 ||
           fnmatch(glob, text_short("%.*s", (int)strcspn(label, ":"), label).text, 0) == 0;
}

const char *known_reason(const known_list *list, const conv_case *item, const char *backend_label)
{
    uint64_t needs = item->problem.needs;
    for (size_t i = 0; i < list->count; i++) {
        known_failure *each = &list->items[i];
        if ((!each->dtypes || each->dtypes & needs) &&
            (!each->directions || each->directions & needs) &&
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
