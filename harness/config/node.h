/* A config as a tree, and typed values from it, with errors that carry the position. */
#ifndef CONFIG_NODE_H
#define CONFIG_NODE_H

#include "model/names.h"

typedef enum { NODE_TEXT, NODE_LIST, NODE_MAPPING } node_kind;

typedef struct node node;

typedef struct {
    const node *key, *value; /* a list's items have no key */
    int rank;                /* 0 for a mapping's own keys, then rising with each merged source */
} node_entry;

struct node {
    node *made_before;
    node_entry *entries;
    int length;
    uint32_t line, column; /* from 1 */
    int32_t value_count;   /* with its aliases written out; long text counts as several */
    node_kind kind;
    bool has_text; /* false with a NUL in it; true of a list that was written as "(3, 3)" */
    bool plain, aliased;
    char text[];
};

/* Owns nodes, which aliases share. Start from {0}. */
typedef struct {
    node *newest;
} node_pool;

node *node_new(node_pool *pool, node_kind kind, size_t line, size_t column);
/* Text that is a Python tuple or list becomes a list as well. */
node *node_new_text(node_pool *pool, const char *text, size_t length, size_t line, size_t column);
void node_add(node *parent, node_entry entry);
void node_pool_free(node_pool *pool);

typedef struct {
    const char *file;
    error *err;
} reader;

/* Puts the node's position before the reader's error. */
void node_locate_error(const reader *in, const node *at);

#define node_fail(in, at, ...) (error_set((in)->err, __VA_ARGS__), node_locate_error(in, at), false)

static inline const node *node_item(const node *parent, int index)
{
    return parent->entries[index].value;
}

/* YAML's null or Python's None. */
bool node_is_none(const node *at);
/* That, or no text at all. */
bool node_is_empty(const node *at);
/* "'abc'", "a list of 3", "nothing". */
short_text node_describe(const node *at);

bool node_string(const reader *in, const node *at, const char *what, const char **value);
/* Takes 3.0 and 1e3 too. */
bool node_integer(const reader *in, const node *at, const char *what, int64_t least, int64_t most,
                  int64_t *value);
/* Gives 0 or 1. */
bool node_boolean(const reader *in, const node *at, const char *what, uint64_t *value);
bool node_word(const reader *in, const node *at, const char *what, const named_value *table,
               uint64_t *value);
/* One word, or a list of them. */
bool node_words(const reader *in, const node *at, const char *what, const named_value *table,
                uint64_t *bits);

bool node_mapping(const reader *in, const node *at, const char *what);
/* These two set the error and return false. */
bool node_unknown_key(const reader *in, const node *key, const char *what, const suggestion *hint);
bool node_repeated_key(const reader *in, const node *key, const char *what, const node *earlier);

/* Sets values[i] to the mapping's value for keys[i], or NULL. An unknown or repeated key is an
 * error, unless it is only there to hold an anchor that is used. */
bool node_fields(const reader *in, const node *mapping, const char *what, const char *const *keys,
                 int key_count, const node **values);

#endif
