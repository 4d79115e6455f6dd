/* Files that only a Python package can read. A script of ours writes a shape table, or the cause of
 * its failure, to the descriptor that it is told. */
#ifndef IMPORT_SCRIPT_H
#define IMPORT_SCRIPT_H

#include "import/layers.h"

typedef struct {
    const char *module;          /* of our package */
    const char *files, *package; /* what it reads, and what it needs for that */
    const char *install;         /* the commands that install the package */
    const char *advice;          /* for when it crashes */
} import_script;

exit_code import_by_script(const import_script *script, const char *path,
                           const string_list *options, layer_set *layers, error *err);

#endif
