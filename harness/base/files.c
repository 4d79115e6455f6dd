#include "base/files.h"

#include "base/text.h"
#include "base/text_buffer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

char *installed_path(const char *relative)
{
    char *program = realpath("/proc/self/exe", NULL);
    char *path = alloc_format("%s/%s", program ? dirname(dirname(program)) : ".", relative);
    free(program);
    return path;
}

string_list folder_stems(const char *folder, const char *suffix)
{
    string_list stems = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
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

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *file_read(const char *path, size_t limit, size_t *length, error *err)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        error_set(err, "%s: %s", path, strerror(errno));
        return NULL;
    }
    char chunk[1 << 16];
    text_buffer contents;
    FILE *copy = text_buffer_open(&contents);
    /* A regular file that is too large is refused without being read. */
    struct stat status;
    bool too_large = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
                     (size_t)status.st_size > limit;
    size_t total = too_large ? limit + 1 : 0;
    while (total <= limit && !feof(file) && !ferror(file))
        total += fwrite(chunk, 1, fread(chunk, 1, sizeof chunk, file), copy);
    bool ok = !ferror(file) || error_fail(err, "%s: %s", path, strerror(errno));
    if (total > limit)
        ok = error_fail(err, "%s: larger than %s, which is the limit", path,
                        text_bytes((double)limit).text);
    char *text = text_buffer_close(&contents);
    *length = contents.length;
    fclose(file);
    if (ok)
        return text;
    free(text);
    return NULL;
}

static bool write_to(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    bool ok = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && ok;
}

static bool replace_with(const char *path, const char *text)
{
    char *real = realpath(path, NULL), *temporary = alloc_format("%s.partial", real ? real : path);
    bool ok = write_to(temporary, text) && rename(temporary, real ? real : path) == 0;
    int cause = errno;
    if (!ok)
        unlink(temporary);
    free(temporary);
    free(real);
    errno = cause;
    return ok;
}

static bool is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bool file_write(const char *path, const char *text, error *err)
{
    bool ok = file_is_standard_output(path) ? fputs(text, stdout) >= 0
              : is_stream(path)             ? write_to(path, text)
                                            : replace_with(path, text);
    return ok || error_fail(err, "cannot write %s: %s", path, strerror(errno));
}

bool file_can_be_written(const char *path, error *err)
{
    if (path_is_folder(path) || !*path)
        return error_fail(err, "cannot write %s: %s", path, strerror(*path ? EISDIR : ENOENT));
    if (file_is_standard_output(path) || is_stream(path))
        return true;
    char *real = realpath(path, NULL), *scratch = real ? real : alloc_string(path);
    bool ok = access(dirname(scratch), W_OK | X_OK) == 0 ||
              error_fail(err, "cannot write %s: %s", path, strerror(errno));
    free(scratch);
    return ok;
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

bool file_is_standard_output(const char *path)
{
    struct stat file, output;
    return stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 && is_same(&file, &output);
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
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *line = NULL, *rest = NULL;
    size_t capacity = 0;
    while (!rest && getline(&line, &capacity, file) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, prefix, strlen(prefix)) == 0)
            rest = alloc_string(line + strlen(prefix));
    }
    free(line);
    fclose(file);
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
