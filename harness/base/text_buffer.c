#include "base/text_buffer.h"

#include "base/alloc.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static ssize_t append(void *cookie, const char *bytes, size_t count)
{
    text_buffer *self = cookie;
    if (self->length + count >= self->capacity) {
        char *grown = realloc(self->text, 2 * (self->length + count));
        if (!grown)
            return 0;
        self->text = grown;
        self->capacity = 2 * (self->length + count);
    }
    *(char *)mempcpy(self->text + self->length, bytes, count) = '\0';
    self->length += count;
    return (ssize_t)count;
}

/* For ftell. */
static int tell(void *cookie, off64_t *position, int whence)
{
    (void)whence;
    *position = (off64_t)((text_buffer *)cookie)->length;
    return 0;
}

/* Not open_memstream: when memory runs out, that drops text without setting ferror. */
FILE *text_buffer_open(text_buffer *self)
{
    *self = (text_buffer){.text = alloc_string("")};
    cookie_io_functions_t functions = {.write = append, .seek = tell};
    return self->out = alloc_checked(fopencookie(self, "w", functions));
}

char *text_buffer_close(text_buffer *self)
{
    bool whole = !ferror(self->out);
    whole &= fclose(self->out) == 0;
    return alloc_checked(whole ? self->text : NULL);
}
