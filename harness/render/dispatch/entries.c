#include "render/dispatch/entries.h"

#include "base/file_write.h"
#include "render/summaries.h"

#include <stdlib.h>

const char *entry_value(const dispatch_entry *self, const char *key)
{
    /* The last counts, as it does for a Python kernel. */
    for (size_t i = self->option_count; i-- > 0;)
        if (strcmp(self->options[i].key, key) == 0)
            return self->options[i].value;
    return NULL;
}

bool value_is_integer(const char *text)
{
    int64_t value;
    return text_to_integer(text, &value) && value != INT64_MIN &&
           strcmp(text_short("%" PRId64, value).text, text) == 0;
}

static char *trimmed(const char *start, const char *end)
{
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ')
        end--;
    return alloc_format("%.*s", end > start ? (int)(end - start) : 0, start);
}

static void add_option(dispatch_entry *into, const char *start, const char *end)
{
    const char *equals = memchr(start, '=', (size_t)(end - start));
    if (start + strspn(start, " ") >= end)
        return;
    into->options = alloc_grow(into->options, into->option_count, sizeof *into->options);
    into->options[into->option_count++] =
        (option_value){trimmed(start, equals ? equals : end),
                       equals ? trimmed(equals + 1, end) : alloc_string("true")};
}

static void read_options(dispatch_entry *into)
{
    const char *start = row_options(into->layer->best);
    int depth = 0;
    for (const char *at = start; *at; at++) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (*at == ',' && depth <= 0) {
            add_option(into, start, at);
            start = at + 1;
        }
    }
    add_option(into, start, start + strlen(start));
}

/* Where a problem comes twice, the later run counts, and within a run a layer that has a winner. */
static bool replaces(const tuned_layer *next, const tuned_layer *earlier)
{
    double later = row_time(next->best, COLUMN_STARTED) - row_time(earlier->best, COLUMN_STARTED);
    return later != 0 ? later > 0 : earlier->ties && !next->ties;
}

static entry_list list_entries(const tuning_list *tunings)
{
    entry_list made = {0};
    hash_map keys = {0};
    for (const tuning *each = tunings->items; each < tunings->items + tunings->count; each++) {
        for (const tuned_layer *layer = each->layers; layer < each->layers + each->count; layer++) {
            dispatch_entry next = {each->name.text, layer};
            if (!layer->best || !row_problem(layer->best, &next.problem))
                continue;
            size_t index =
                hash_map_add(&keys, hash_text(row_problem_key(layer->best), next.backend));
            if (!made.items || index == made.count) {
                made.items = alloc_grow(made.items, made.count, sizeof *made.items);
                made.items[made.count++] = next;
            } else if (replaces(layer, made.items[index].layer)) {
                made.items[index] = next;
            }
        }
    }
    hash_map_free(&keys);
    for (size_t i = 0; i < made.count; i++)
        read_options(&made.items[i]);
    return made;
}

static void free_entries(entry_list *entries)
{
    for (dispatch_entry *each = entries->items; each < entries->items + entries->count; each++) {
        for (size_t i = 0; i < each->option_count; i++) {
            free(each->options[i].key);
            free(each->options[i].value);
        }
        free(each->options);
    }
    free(entries->items);
}

bool dispatch_is_header(const char *path)
{
    return text_has_suffix(path, ".h") || text_has_suffix(path, ".hpp") ||
           text_has_suffix(path, ".cuh");
}

bool dispatch_write(const results *all, const char *path, error *err)
{
    tuning_list tunings = tunings_find(all->rows, all->count);
    entry_list entries = list_entries(&tunings);
    bool ok =
        entries.count ||
        error_fail(err, "%s was not written: no backend was timed with several options", path);
    if (ok) {
        text_buffer table;
        (dispatch_is_header(path) ? dispatch_print_header
                                  : dispatch_print_json)(text_buffer_open(&table), &entries);
        ok = file_write_buffer(path, &table, err);
    }
    free_entries(&entries);
    tunings_free(&tunings);
    return ok;
}
