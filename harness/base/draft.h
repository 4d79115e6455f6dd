/* Text that is built in memory, so that a file never holds half of it. */
#ifndef BASE_DRAFT_H
#define BASE_DRAFT_H

#include "base/error.h"

#include <stdio.h>

/* It must not be moved while open. */
typedef struct {
    FILE *out;
    char *text;
    size_t length;
} draft;

/* Returns `out`. */
FILE *draft_open(draft *self);
/* Returns `text`, the caller's to free. */
char *draft_close(draft *self);
/* Closes it, hands it to file_write, and frees it. */
bool draft_save(draft *self, const char *path, error *err);

#endif
