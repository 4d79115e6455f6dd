#include "base/tree.h"

#include "base/alloc.h"

#include <errno.h>
#include <string.h>

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

FTS *tree_open(const char *top, int options)
{
    alloc_check_room(1 << 16);
    return fts_open((char *[]){(char *)top, NULL}, options | FTS_NOCHDIR, by_name);
}

/* fts hides some failed allocations, by leaving a folder out or unsorted. */
FTSENT *tree_next(FTS *tree)
{
    errno = 0;
    FTSENT *entry = fts_read(tree);
    alloc_check_errno();
    return entry;
}
