/* Python's arguments within YAML's brackets. There `stride: (2, 1)` reads as the value "(2" and a
 * key "1)" with no value, and `stride=2` as a key with no value. */
#include "config/syntax.h"

#include "base/alloc.h"

enum { MOST_PIECES = 32 };

static bool is_plain(const node *at)
{
    return at->has_text && at->plain;
}

/* The text of an entry that is one bare word, or NULL. */
static const char *bare_text(const node_entry *entry)
{
    if (!entry->key)
        return entry->value->has_text ? entry->value->text : NULL;
    return entry->key->has_text && is_plain(entry->value) && !*entry->value->text ? entry->key->text
                                                                                  : NULL;
}

static node *word_like(node_pool *pool, const node *model, size_t offset, const char *text,
                       size_t length)
{
    node *made = node_new_text(pool, text, length, model->line, model->column + offset);
    made->plain = true;
    return made;
}

static void split_at_equals(node_entry *entry, node_pool *pool)
{
    const node *whole = entry->key;
    const char *equals =
        whole && is_plain(whole) && bare_text(entry) ? strchr(whole->text, '=') : NULL;
    if (!equals)
        return;
    const char *value = equals + 1 + strspn(equals + 1, " ");
    size_t length = strlen(value);
    if (length >= 2 && strchr("'\"", *value) && value[length - 1] == *value)
        value++, length -= 2;
    while (equals > whole->text && equals[-1] == ' ')
        equals--;
    entry->key = word_like(pool, whole, 0, whole->text, (size_t)(equals - whole->text));
    entry->value = word_like(pool, whole, (size_t)(value - whole->text), value, length);
}

/* Returns how many of the entries after the first it has used up. */
static int join_tuple(node_entry *entries, int count, node_pool *pool)
{
    const node *first = entries[0].value;
    if (!is_plain(first) || *first->text != '(' || strchr(first->text, ')'))
        return 0;
    char text[256];
    text_set(text, sizeof text, "%s", first->text);
    for (int i = 1; i < count && i < MOST_PIECES && bare_text(&entries[i]); i++) {
        text_append(text, sizeof text, ", %s", bare_text(&entries[i]));
        if (text_has_suffix(text, ")")) {
            entries[0].value = word_like(pool, first, 0, text, strlen(text));
            return i;
        }
    }
    return 0;
}

void syntax_rejoin_arguments(node *parent, node_pool *pool)
{
    int kept = 0;
    for (int i = 0; i < parent->length; i++) {
        node_entry *entry = &parent->entries[i];
        split_at_equals(entry, pool);
        i += join_tuple(entry, parent->length - i, pool);
        parent->entries[kept++] = *entry;
    }
    parent->length = kept;
}

char *syntax_lists_as_tuples(const char *text)
{
    char *changed = NULL;
    for (const char *at = text; (at = strchr(at, '=')); at++) {
        const char *key = at, *open = at + 1 + strspn(at + 1, " ");
        while (key > text && strchr("abcdefghijklmnopqrstuvwxyz_ \t\r\n", key[-1]))
            key--;
        if (*open != '[' || key == text || !strchr("{,", key[-1]))
            continue;
        const char *close = open + 1 + strspn(open + 1, "0123456789-, None");
        if (*close != ']')
            continue;
        changed = changed ? changed : alloc_string(text);
        changed[open - text] = '(';
        changed[close - text] = ')';
    }
    return changed;
}
