#include "stored/draft.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Takes `fd` over. */
static bool write_stream(const draft *self, int fd, const char *path, error *err)
{
    bool ok = (fd >= 0 && write_fully(fd, self->text, self->length)) ||
              error_fail(err, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return ok;
}

static bool save(const draft *self, const char *path, error *err)
{
    struct stat target, output;
    if (stat(path, &target) != 0)
        return file_write(path, self->text, err);
    if (fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == target.st_dev &&
        output.st_ino == target.st_ino) {
        fflush(stdout);
        return write_stream(self, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), path, err);
    }
    if (!S_ISREG(target.st_mode))
        return write_stream(self, open(path, O_WRONLY | O_CLOEXEC), path, err);
    /* A link stays a link, and a read-only file stays as it is. */
    char *real = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
    bool ok = real ? file_write(real, self->text, err)
                   : error_fail(err, "cannot write %s: %s", path, strerror(errno));
    if (ok)
        chmod(real, target.st_mode & 0777);
    free(real);
    return ok;
}

bool draft_save(draft *self, const char *path, error *err)
{
    draft_close(self);
    bool ok = save(self, path, err);
    free(self->text);
    return ok;
}
