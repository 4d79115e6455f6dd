/* From YAML or JSON text to a tree. libyaml gives the events; the tree is built here, because its
 * own loader takes time quadratic in the anchors, and knows no merge keys or limits. */
#ifndef CONFIG_SYNTAX_H
#define CONFIG_SYNTAX_H

#include "config/node.h"

#include <yaml.h>

enum { SYNTAX_MOST_VALUES = 10000000 };

/* Both return a list of the documents that are not empty, or NULL. */
const node *syntax_read_file(const reader *in, node_pool *pool);
const node *syntax_parse(const reader *in, const char *text, node_pool *pool);

/* For syntax_parse: the documents, from a parser whose text is known to be valid. */
const node *syntax_build(const reader *in, yaml_parser_t *parser, node_pool *pool);

/* Puts libyaml's position before the reader's error, and returns false. */
bool syntax_locate(const reader *in, yaml_mark_t mark);

/* Rejoins pasted Python arguments that YAML has split at their commas, within [...] or {...}. */
void syntax_rejoin_arguments(node *parent, node_pool *pool);

/* YAML refuses `{stride=[2, 1]}`, but not `{stride=(2, 1)}`. NULL if the text has no such list. */
char *syntax_lists_as_tuples(const char *text);

#endif
