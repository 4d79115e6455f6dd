#include "base/files.h"

#include "base/interrupt.h"
#include "base/numbers.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

char *installed_path(const char *relative)
{
    char program[PATH_MAX];
    return alloc_format(
        "%s/%s", realpath("/proc/self/exe", program) ? dirname(dirname(program)) : ".", relative);
}

string_list folder_stems(const char *folder, const char *suffix)
{
    string_list stems = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        alloc_check_errno();
    for (int i = 0; i < count; i++) {
        char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && text_has_suffix(name, suffix)) {
            name[strlen(name) - strlen(suffix)] = '\0';
            string_list_add(&stems, name);
        }
        free(entries[i]);
    }
    free(entries);
    return stems;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_stem(const char *path)
{
    char *stem = alloc_string(path_name(path));
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    return stem;
}

char *path_real(const char *path)
{
    char *real = realpath(path, NULL);
    if (!real)
        alloc_check_errno();
    return real;
}

char *path_resolve(const char *path)
{
    enum { MOST_LINKS = 40 };
    char *real = path_real(path), target[PATH_MAX];
    if (real)
        return real;
    real = alloc_string(path);
    ssize_t length;
    for (int links = 0; links < MOST_LINKS && (length = readlink(real, target, sizeof target)) > 0;
         links++) {
        int folder = *target == '/' ? 0 : (int)(path_name(real) - real);
        char *next = alloc_format("%.*s%.*s", folder, real, (int)length, target);
        free(real);
        real = next;
    }
    return real;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Waits with poll, which a signal ends, so that a silent pipe cannot hold up Ctrl-C. */
static ssize_t read_some(int fd, char *into, size_t room)
{
    while (!interrupt_requested())
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 100) > 0)
            return read(fd, into, room);
    errno = EINTR;
    return -1;
}

char *file_read(const char *path, size_t limit, size_t *length, error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    ssize_t got = fd >= 0 && fstat(fd, &status) == 0 ? 1 : -1;
    /* A regular file that is too large is refused without being read. */
    *length = got > 0 && S_ISREG(status.st_mode) && (size_t)status.st_size > limit ? SIZE_MAX : 0;
    char *text = NULL;
    for (size_t room = 0; got > 0 && *length <= limit; *length += got > 0 ? (size_t)got : 0) {
        if (*length == room) {
            room = (size_t)min64(2 * (int64_t)room + 4096, (int64_t)limit + 1);
            text = alloc_checked(realloc(text, room + 1));
        }
        got = read_some(fd, text + *length, room - *length);
    }
    if (got < 0)
        error_set(err, "%s: %s", path, errno == EINTR ? "interrupted" : strerror(errno));
    else if (got > 0)
        error_set(err, "%s: larger than %s, which is the limit", path,
                  text_bytes((double)limit).text);
    else
        text[*length] = '\0';
    if (fd >= 0)
        close(fd);
    if (got == 0)
        return text;
    free(text);
    return NULL;
}

bool file_copy(const char *source, const char *copy, error *err)
{
    int from = open(source, O_RDONLY | O_CLOEXEC);
    int to = from < 0 ? -1 : open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0777);
    ssize_t sent = to < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(to, from, NULL, INT32_MAX / 2);
    bool ok = (sent == 0 && fsync(to) == 0) ||
              error_fail(err, "cannot copy %s to %s: %s", source, copy, strerror(errno));
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    return ok;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return a && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           is_same(&first, &second);
}

FILE *file_standard_stream(const char *path)
{
    struct stat file, open_file;
    FILE *streams[] = {stdout, stderr};
    for (size_t i = 0; i < COUNT_OF(streams) && stat(path, &file) == 0; i++)
        if (fstat(fileno(streams[i]), &open_file) == 0 && is_same(&file, &open_file))
            return streams[i];
    return NULL;
}

bool make_folders(const char *path, error *err)
{
    char *part = alloc_string(path);
    bool ok = true;
    for (size_t end = 1; ok && path[end - 1]; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        part[end] = '\0';
        ok = path_is_folder(part) || mkdir(part, 0777) == 0 ||
             error_fail(err, "cannot make the folder %s: %s", part, strerror(errno));
        part[end] = path[end];
    }
    free(part);
    return ok;
}

char *file_line_after(const char *path, const char *prefix)
{
    size_t length;
    char *text = file_read(path, MIB, &length, &(error){0}), *rest = NULL;
    for (char *next = text, *line; !rest && next && *next && (line = strsep(&next, "\n"));)
        if (strncmp(line, prefix, strlen(prefix)) == 0)
            rest = alloc_string(line + strlen(prefix));
    free(text);
    return rest;
}

bool write_fully(int fd, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t written = write(fd, (const char *)data + done, bytes - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}
