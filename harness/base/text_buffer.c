#include "base/text_buffer.h"

#include "base/files.h"

#include <stdlib.h>

FILE *text_buffer_open(text_buffer *self)
{
    *self = (text_buffer){0};
    return self->out = alloc_checked(open_memstream(&self->text, &self->length));
}

char *text_buffer_close(text_buffer *self)
{
    bool whole = !ferror(self->out);
    whole &= fclose(self->out) == 0;
    return alloc_checked(whole ? self->text : NULL);
}

bool text_buffer_save(text_buffer *self, const char *path, error *err)
{
    bool ok = file_write(path, text_buffer_close(self), err);
    free(self->text);
    return ok;
}
