/* Text that is built in memory, so that a file never holds half of it. */
#ifndef BASE_TEXT_BUFFER_H
#define BASE_TEXT_BUFFER_H

#include "base/error.h"

#include <stdio.h>

/* It must not be moved while open. */
typedef struct {
    FILE *out;
    char *text;
    size_t length;
} text_buffer;

/* Returns `out`. */
FILE *text_buffer_open(text_buffer *self);
/* Returns `text`, the caller's to free. */
char *text_buffer_close(text_buffer *self);
/* Closes it, hands it to file_write, and frees it. */
bool text_buffer_save(text_buffer *self, const char *path, error *err);

#endif
