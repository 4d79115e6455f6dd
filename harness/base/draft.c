#include "base/draft.h"

#include "base/files.h"

#include <stdlib.h>

FILE *draft_open(draft *self)
{
    *self = (draft){0};
    return self->out = alloc_checked(open_memstream(&self->text, &self->length));
}

char *draft_close(draft *self)
{
    bool whole = !ferror(self->out);
    whole &= fclose(self->out) == 0;
    return alloc_checked(whole ? self->text : NULL);
}

bool draft_save(draft *self, const char *path, error *err)
{
    bool ok = file_write(path, draft_close(self), err);
    free(self->text);
    return ok;
}
