/* The second pass: the tree, with its aliases and merge keys resolved. */
#include "config/syntax.h"

#include "base/alloc.h"
#include "base/hash_map.h"

#include <stdlib.h>

/* Merging takes time quadratic in the keys. A case has fewer spellings of keys than this. */
enum { MOST_MERGED_KEYS = 64 };

typedef struct {
    const reader *in;
    yaml_parser_t *parser;
    node_pool *pool;
    hash_map anchors;
    node **targets; /* for each anchor */
    int64_t value_count;
} builder;

static void define_anchor(builder *self, const char *name, node *target)
{
    size_t known = self->anchors.count, index = hash_map_add(&self->anchors, hash_text(0, name));
    if (index == known)
        self->targets = alloc_grow(self->targets, known, sizeof(node *));
    self->targets[index] = target;
}

static bool count_values(builder *self, int64_t value_count, yaml_mark_t mark)
{
    self->value_count += value_count;
    if (self->value_count <= SYNTAX_MOST_VALUES)
        return true;
    error_set(self->in->err,
              "with its aliases written out the file has more than %d values, which is the limit",
              SYNTAX_MOST_VALUES);
    return syntax_locate(self->in, mark);
}

static node *follow_alias(builder *self, const char *name, yaml_mark_t mark)
{
    size_t found = hash_map_find(&self->anchors, hash_text(0, name));
    if (found >= self->anchors.count) {
        error_set(
            self->in->err,
            "no anchor &%s is complete before this alias; text that starts with * needs quotes",
            name);
        syntax_locate(self->in, mark);
        return NULL;
    }
    self->targets[found]->aliased = true;
    return count_values(self, self->targets[found]->value_count, mark) ? self->targets[found]
                                                                       : NULL;
}

static bool is_merge_key(const node *key)
{
    return key->has_text && strcmp(key->text, "<<") == 0;
}

static bool has_key(const node *mapping, int among, const node *key)
{
    for (int i = 0; key->has_text && i < among; i++) {
        const node *other = mapping->entries[i].key;
        if (other->has_text && strcasecmp(other->text, key->text) == 0)
            return true;
    }
    return false;
}

static bool merge_from(const reader *in, node *mapping, const node *source)
{
    if (source->kind != NODE_MAPPING)
        return node_fail(in, source, "'<<' merges a mapping or a list of them, but got %s",
                         node_describe(source).text);
    int before = mapping->length, rank = before ? mapping->entries[before - 1].rank : 0;
    for (int i = 0, source_rank = -1; i < source->length; i++) {
        node_entry entry = source->entries[i];
        if (mapping->length >= MOST_MERGED_KEYS)
            return node_fail(in, mapping, "a mapping that merges has %d keys, which is the limit",
                             MOST_MERGED_KEYS);
        if (has_key(mapping, before, entry.key))
            continue;
        rank += entry.rank != source_rank;
        source_rank = entry.rank;
        node_add(mapping, (node_entry){entry.key, entry.value, rank});
    }
    return true;
}

/* Its own keys win, and then those of the earlier sources. */
static bool merge(const reader *in, node *mapping, const node *sources)
{
    for (int i = 0; i < sources->length; i++) {
        const node *value = node_item(sources, i);
        bool list = value->kind == NODE_LIST;
        for (int j = 0; j < (list ? value->length : 1); j++)
            if (!merge_from(in, mapping, list ? node_item(value, j) : value))
                return false;
    }
    return true;
}

static bool next_node(builder *self, node **made);

static bool fill_list(builder *self, node *list)
{
    for (node *item; next_node(self, &item); node_add(list, (node_entry){.value = item}))
        if (!item)
            return true;
    return false;
}

/* The values of its merge keys go in `sources`. */
static bool fill_mapping(builder *self, node *mapping, node *sources)
{
    for (node *key, *value; next_node(self, &key);) {
        if (!key)
            return true;
        if (!next_node(self, &value) || !value)
            return false;
        node_add(is_merge_key(key) ? sources : mapping, (node_entry){key, value, 0});
    }
    return false;
}

static node *build_collection(builder *self, const yaml_event_t *event)
{
    bool list = event->type == YAML_SEQUENCE_START_EVENT;
    node *made = node_new(self->pool, list ? NODE_LIST : NODE_MAPPING, event->start_mark.line + 1,
                          event->start_mark.column + 1);
    node sources = {0};
    bool ok = list ? fill_list(self, made) : fill_mapping(self, made, &sources);
    if (ok && (list ? event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE
                    : event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE))
        syntax_rejoin_arguments(made, self->pool);
    ok = ok && merge(self->in, made, &sources);
    free(sources.entries);
    return ok ? made : NULL;
}

static node *build(builder *self, const yaml_event_t *event)
{
    yaml_mark_t mark = event->start_mark;
    if (event->type == YAML_ALIAS_EVENT)
        return follow_alias(self, (const char *)event->data.alias.anchor, mark);
    node *made;
    const yaml_char_t *name;
    if (event->type == YAML_SCALAR_EVENT) {
        name = event->data.scalar.anchor;
        made = node_new_text(self->pool, (const char *)event->data.scalar.value,
                             event->data.scalar.length, mark.line + 1, mark.column + 1);
        made->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    } else {
        name = event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                        : event->data.mapping_start.anchor;
        made = build_collection(self, event);
    }
    if (!made ||
        !count_values(self, event->type == YAML_SCALAR_EVENT ? made->value_count : 1, mark))
        return NULL;
    if (name)
        define_anchor(self, (const char *)name, made);
    return made;
}

/* Sets `*made` to NULL at the end of a list, a mapping or the text. */
static bool next_node(builder *self, node **made)
{
    yaml_event_t event = {0};
    do {
        yaml_event_delete(&event);
        if (!yaml_parser_parse(self->parser, &event))
            alloc_checked(NULL); /* the first pass has found any other fault */
    } while (event.type == YAML_STREAM_START_EVENT || event.type == YAML_DOCUMENT_START_EVENT ||
             event.type == YAML_DOCUMENT_END_EVENT);
    bool ends = event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT ||
                event.type == YAML_STREAM_END_EVENT;
    *made = ends ? NULL : build(self, &event);
    yaml_event_delete(&event);
    return ends || *made;
}

const node *syntax_build(const reader *in, yaml_parser_t *parser, node_pool *pool)
{
    builder self = {.in = in, .parser = parser, .pool = pool};
    node *documents = node_new(pool, NODE_LIST, 1, 1);
    node *root;
    bool ok;
    while ((ok = next_node(&self, &root)) && root)
        if (!node_is_empty(root))
            node_add(documents, (node_entry){.value = root});
    hash_map_free(&self.anchors);
    free(self.targets);
    return ok ? documents : NULL;
}
