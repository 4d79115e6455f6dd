/* Text that is built in memory, so that a file never holds half of it. */
#ifndef BASE_TEXT_BUFFER_H
#define BASE_TEXT_BUFFER_H

#include <stdio.h>

/* It must not be moved while open. */
typedef struct {
    FILE *out;
    char *text;
    size_t length, capacity;
} text_buffer;

/* Returns `out`. */
FILE *text_buffer_open(text_buffer *self);
/* Returns `text`, the caller's to free. */
char *text_buffer_close(text_buffer *self);

#endif
