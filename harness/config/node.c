#include "config/node.h"

#include "base/alloc.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_TUPLE = 256, LONGEST_NUMBER = 64, MOST_WORDS = 16, BYTES_PER_VALUE = 64 };

static node *new_node(node_pool *pool, node_kind kind, size_t text_bytes, size_t line,
                      size_t column)
{
    node *made = alloc_zeroed(1, sizeof *made + text_bytes);
    made->made_before = pool->newest;
    made->kind = kind;
    made->line = (uint32_t)line;
    made->column = (uint32_t)column;
    made->value_count = 1 + (int32_t)(text_bytes / BYTES_PER_VALUE);
    return pool->newest = made;
}

node *node_new(node_pool *pool, node_kind kind, size_t line, size_t column)
{
    return new_node(pool, kind, 0, line, column);
}

static node *new_word(node_pool *pool, const char *text, size_t length, size_t line, size_t column)
{
    node *made = new_node(pool, NODE_TEXT, length + 1, line, column);
    memcpy(made->text, text, length);
    made->has_text = strlen(made->text) == length;
    return made;
}

/* The length of what opens a tuple, if the text is one. */
static size_t tuple_start(const char *text, size_t *end_length)
{
    static const char *const forms[][2] = {{"(", ")"}, {"[", "]"}, {"torch.Size([", "])"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        *end_length = strlen(forms[i][1]);
        if (strncmp(text, forms[i][0], strlen(forms[i][0])) == 0 &&
            text_has_suffix(text, forms[i][1]))
            return strlen(forms[i][0]);
    }
    return 0;
}

node *node_new_text(node_pool *pool, const char *text, size_t length, size_t line, size_t column)
{
    node *made = new_word(pool, text, length, line, column);
    size_t end_length = 0, start = 0;
    if (!made->has_text || length > LONGEST_TUPLE || !strchr("([t", *made->text) ||
        !(start = tuple_start(made->text, &end_length)))
        return made;
    made->kind = NODE_LIST;
    const char *end = made->text + length - end_length, *padding = " \t'\"";
    for (const char *at = made->text + start; (at += strspn(at, padding)) < end;) {
        const char *comma = memchr(at, ',', (size_t)(end - at)), *last = comma ? comma : end;
        while (last > at && strchr(padding, last[-1]))
            last--;
        node_add(made, (node_entry){.value = new_word(pool, at, (size_t)(last - at), line,
                                                      column + (size_t)(at - made->text))});
        at = comma ? comma + 1 : end;
    }
    return made;
}

void node_add(node *parent, node_entry entry)
{
    parent->entries = alloc_grow(parent->entries, (size_t)parent->length, sizeof entry);
    parent->entries[parent->length++] = entry;
    parent->value_count += entry.value->value_count + (entry.key ? entry.key->value_count : 0);
}

void node_pool_free(node_pool *pool)
{
    while (pool->newest) {
        node *last = pool->newest;
        pool->newest = last->made_before;
        free(last->entries);
        free(last);
    }
}

void node_locate_error(const reader *in, const node *at)
{
    error_locate(in->err, in->file, at->line, at->column);
}

bool node_is_none(const node *at)
{
    return at->has_text && (strcasecmp(at->text, "none") == 0 ||
                            strcasecmp(at->text, "null") == 0 || strcmp(at->text, "~") == 0);
}

bool node_is_empty(const node *at)
{
    return node_is_none(at) || (at->has_text && !*at->text);
}

short_text node_describe(const node *at)
{
    if (at->kind == NODE_LIST)
        return text_short("a list of %d", at->length);
    if (at->kind == NODE_MAPPING)
        return text_short("a mapping");
    if (!at->has_text)
        return text_short("text with a NUL character");
    return *at->text ? text_short("'%s'", at->text) : text_short("nothing");
}

bool node_string(const reader *in, const node *at, const char *what, const char **value)
{
    *value = at->text;
    if (!at->has_text || !*at->text)
        return node_fail(in, at, "%s must be text, but is %s", what, node_describe(at).text);
    return true;
}

/* NaN unless the text is a whole number in decimal. */
static double whole_number(const char *text)
{
    char *end;
    if (text[strspn(text, "+-.0123456789eE")])
        return NAN;
    double number = strtod(text, &end);
    return end != text && !*end && number == floor(number) ? number : NAN;
}

bool node_integer(const reader *in, const node *at, const char *what, int64_t least, int64_t most,
                  int64_t *value)
{
    const char *text =
        at->has_text && strnlen(at->text, LONGEST_NUMBER) < LONGEST_NUMBER ? at->text : "";
    if (!text_to_integer(text, value)) {
        double number = whole_number(text);
        if (isnan(number))
            return node_fail(in, at, "%s must be a whole number, but is %s", what,
                             node_describe(at).text);
        if (fabs(number) >= 0x1p53) /* a double may have lost digits */
            return node_fail(in, at, "%s %s: %s", what,
                             fabs(number) >= 0x1p63 ? "overflows 64 bits"
                                                    : "must be written in plain digits",
                             node_describe(at).text);
        *value = (int64_t)number;
    }
    if (*value < least || *value > most)
        return node_fail(in, at, "%s must be at %s %" PRId64 ", but is %" PRId64, what,
                         *value < least ? "least" : "most", *value < least ? least : most, *value);
    return true;
}

bool node_boolean(const reader *in, const node *at, const char *what, uint64_t *value)
{
    static const named_value words[] = {{"true", 1}, {"false", 0}, {"yes", 1}, {"no", 0}, {"on", 1},
                                        {"off", 0},  {"y", 1},     {"n", 0},   {"1", 1},  {"0", 0},
                                        {"1.0", 1},  {"0.0", 0},   {NULL, 0}};
    *value = 0;
    if (!node_is_none(at) && (!at->has_text || !name_parse(words, what, at->text, value, in->err)))
        return node_fail(in, at, "%s must be true or false, but is %s", what,
                         node_describe(at).text);
    return true;
}

bool node_word(const reader *in, const node *at, const char *what, const named_value *table,
               uint64_t *value)
{
    const char *text;
    if (!node_string(in, at, what, &text))
        return false;
    if (name_parse(table, what, text, value, in->err))
        return true;
    node_locate_error(in, at);
    return false;
}

bool node_words(const reader *in, const node *at, const char *what, const named_value *table,
                uint64_t *bits)
{
    if (at->kind != NODE_LIST)
        return node_word(in, at, what, table, bits);
    if (at->length == 0 || at->length > MOST_WORDS)
        return node_fail(in, at, "the list for %s is %s", what, at->length ? "too long" : "empty");
    *bits = 0;
    for (int i = 0; i < at->length; i++) {
        uint64_t bit;
        if (!node_word(in, node_item(at, i), what, table, &bit))
            return false;
        *bits |= bit;
    }
    return true;
}

bool node_mapping(const reader *in, const node *at, const char *what)
{
    if (at->kind != NODE_MAPPING)
        return node_fail(in, at, "%s must be a mapping of keys to values, but is %s%s", what,
                         node_describe(at).text,
                         at->has_text && strchr(at->text, ':')   ? "; put a space after the colon"
                         : at->has_text && strchr(at->text, '=') ? "; put the arguments in {...}"
                                                                 : "");
    const char *text;
    for (int i = 0; i < at->length; i++)
        if (!node_string(in, at->entries[i].key, "a key", &text))
            return false;
    return true;
}

bool node_unknown_key(const reader *in, const node *key, const char *what, const suggestion *hint)
{
    const char *advice = strstr(key->text, "\xc2\xa0") ? "it has a no-break space; use a plain one"
                         : strchr(key->text, ':')      ? "put a space after the colon"
                         : isdigit((unsigned char)*key->text)
                             ? "numbers with commas between them go in [...]"
                             : NULL;
    return node_fail(in, key, "unknown key %s in %s; %s", node_describe(key).text, what,
                     advice ? advice : suggestion_say(hint).text);
}

bool node_repeated_key(const reader *in, const node *key, const char *what, const node *earlier)
{
    return node_fail(in, key, "repeated key '%s' in %s; it is already set on line %" PRIu32,
                     key->text, what, earlier->line);
}

/* A node that lies before `key` in the file came here through an alias, so it does not count. */
static bool holds_used_anchor(const node *key, const node *at)
{
    if (at->line < key->line || (at->line == key->line && at->column < key->column))
        return false;
    bool holds = at->aliased;
    for (int i = 0; i < at->length && !holds; i++)
        holds = holds_used_anchor(key, node_item(at, i));
    return holds;
}

bool node_fields(const reader *in, const node *mapping, const char *what, const char *const *keys,
                 int key_count, const node **values)
{
    if (!node_mapping(in, mapping, what))
        return false;
    for (int i = 0; i < key_count; i++)
        values[i] = NULL;
    for (int i = 0; i < mapping->length; i++) {
        const node_entry *entry = &mapping->entries[i];
        int index = 0;
        while (index < key_count && strcasecmp(entry->key->text, keys[index]) != 0)
            index++;
        if (index < key_count && values[index])
            return node_repeated_key(in, entry->key, what, values[index]);
        if (index < key_count) {
            values[index] = entry->value;
        } else if (!holds_used_anchor(entry->key, entry->value)) {
            suggestion hint = {.word = entry->key->text};
            for (int j = 0; j < key_count; j++)
                suggestion_consider(&hint, keys[j]);
            return node_unknown_key(in, entry->key, what, &hint);
        }
    }
    return true;
}
