/* Visits everything at and below a folder, in the order of names, with numbers by their value. */
#ifndef BASE_TREE_H
#define BASE_TREE_H

#include <fts.h>

/* `options` are fts_open's. Close it with fts_close. */
FTS *tree_open(const char *top, int options);
/* NULL at the end. */
FTSENT *tree_next(FTS *tree);

#endif
