#include "base/file_write.h"

#include "base/files.h"
#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static char *hidden_beside(const char *path, const char *name)
{
    return alloc_format("%.*s.convrig-%s", (int)(path_name(path) - path), path, name);
}

void file_inherit_access(int fd, const char *replaced)
{
    struct stat old;
    if (stat(replaced, &old) != 0)
        return;
    bool same_group = fchown(fd, old.st_uid, old.st_gid) == 0 || fchown(fd, -1, old.st_gid) == 0;
    /* Another group must not get what was meant for the old one. */
    fchmod(fd, old.st_mode & (same_group ? 07777 : 0707 | (old.st_mode & 07) << 3));
}

static void remove_file(const char *path)
{
    unlink(path);
}

bool staged_file_open(staged_file *file, const char *target)
{
    *file = (staged_file){.target = path_resolve(target)};
    int attempt = 0;
    do {
        free(file->path);
        file->path = hidden_beside(file->target, text_short("%d-%d", getpid(), attempt++).text);
        file->fd = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (file->fd < 0 && errno == EEXIST);
    if (file->fd < 0)
        return false;
    file_inherit_access(file->fd, file->target);
    file->unfinished = (unfinished){remove_file, file->path};
    unfinished_begin(&file->unfinished);
    return true;
}

bool staged_file_close(staged_file *file, bool ok)
{
    ok = file->fd >= 0 && close(file->fd) == 0 && ok && rename(file->path, file->target) == 0;
    int cause = errno;
    if (file->fd >= 0)
        unfinished_end(&file->unfinished);
    if (!ok && file->fd >= 0)
        unlink(file->path);
    free(file->path);
    free(file->target);
    errno = cause;
    return ok;
}

static bool write_in_place(const char *path, int flags, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    bool ok = fd >= 0 && write_fully(fd, text, strlen(text));
    return fd >= 0 && close(fd) == 0 && ok;
}

static bool replace_with(const char *path, const char *text)
{
    staged_file file;
    bool ok = staged_file_open(&file, path) && write_fully(file.fd, text, strlen(text));
    return staged_file_close(&file, ok);
}

bool file_write(const char *path, const char *text, error *err)
{
    FILE *standard = file_standard_stream(path);
    bool ok = standard          ? fputs(text, standard) >= 0
              : is_stream(path) ? write_in_place(path, 0, text)
                                : replace_with(path, text);
    return ok || error_fail(err, "cannot write %s: %s", path, strerror(errno));
}

bool file_write_buffer(const char *path, text_buffer *buffer, error *err)
{
    bool ok = file_write(path, text_buffer_close(buffer), err);
    free(buffer->text);
    return ok;
}

bool file_append(const char *path, const char *text, error *err)
{
    FILE *standard = file_standard_stream(path);
    bool ok =
        standard ? fputs(text, standard) >= 0 : write_in_place(path, O_APPEND | O_CREAT, text);
    return ok || error_fail(err, "cannot write %s: %s", path, strerror(errno));
}

bool file_can_be_written(const char *path, error *err)
{
    if (path_is_folder(path) || !*path)
        return error_fail(err, "cannot write %s: %s", path, strerror(*path ? EISDIR : ENOENT));
    if (file_standard_stream(path) || is_stream(path))
        return true;
    char *real = path_resolve(path);
    bool ok = access(dirname(real), W_OK | X_OK) == 0 ||
              error_fail(err, "cannot write %s: %s", path, strerror(errno));
    free(real);
    return ok;
}

/* One that another user's killed run has left may be readable only, which is enough to lock it. */
static int open_lock(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    return fd >= 0 ? fd : open(path, O_RDONLY | O_CLOEXEC);
}

bool file_lock_take(file_lock *lock, const char *path, error *err)
{
    *lock = (file_lock){0};
    if (file_standard_stream(path) || is_stream(path))
        return true;
    char *real = path_resolve(path);
    short_text name = text_short("%s.lock", hash_name(hash_text(0, path_name(real))).text);
    char *lock_path = hidden_beside(real, name.text);
    free(real);
    /* Where there can be no lock, as in a missing folder, the write itself will say why. */
    for (int fd; (fd = open_lock(lock_path)) >= 0; close(fd)) {
        struct stat status;
        if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(fd);
            free(lock_path);
            return error_fail(err, "another convrig is writing %s; give each its own file", path);
        }
        /* Its last holder may have removed it since it was opened. */
        if (fstat(fd, &status) == 0 && status.st_nlink > 0) {
            *lock = (file_lock){lock_path, fd};
            return true;
        }
    }
    free(lock_path);
    return true;
}

void file_lock_release(file_lock *lock)
{
    if (lock->path) {
        unlink(lock->path);
        close(lock->fd);
    }
    free(lock->path);
    *lock = (file_lock){0};
}
