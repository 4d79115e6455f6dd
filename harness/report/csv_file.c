#include "report/csv_file.h"

#include "base/files.h"
#include "base/text_buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

char *csv_partial_name(const char *path, int attempt)
{
    return alloc_format("%s.partial%s", path, attempt > 1 ? text_short("-%d", attempt).text : "");
}

/* An earlier .partial holds the rows of an earlier run, so it is not reused. */
static void open_partial(csv_file *file, mode_t mode)
{
    errno = EEXIST;
    for (int attempt = 1; file->fd < 0 && errno == EEXIST; attempt++) {
        free(file->path);
        file->path = csv_partial_name(file->replaces, attempt);
        file->fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
}

static void open_target(csv_file *file)
{
    struct stat status;
    if (stat(file->path, &status) != 0) {
        file->regular = true;
        file->fd = open(file->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    } else if (file_is_standard_output(file->path)) {
        file->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (!S_ISREG(status.st_mode)) {
        file->fd = open(file->path, O_WRONLY | O_CLOEXEC);
    } else if (access(file->path, W_OK) == 0 && (file->replaces = realpath(file->path, NULL))) {
        file->regular = true;
        open_partial(file, status.st_mode & 0777);
    }
}

/* The header if `line` is NULL. */
static bool append(csv_file *file, const row *line)
{
    text_buffer cells;
    FILE *out = text_buffer_open(&cells);
    if (line)
        columns_print_row(out, file->shape, line);
    else
        columns_print_header(out, file->shape);
    char *text = text_buffer_close(&cells);
    if (write_fully(file->fd, text, cells.length)) {
        file->whole_bytes += (off_t)cells.length;
    } else {
        file->failure = errno;
        if (file->regular && ftruncate(file->fd, file->whole_bytes) != 0)
            fprintf(stderr, "convrig: the last row of %s may be cut off\n", file->path);
    }
    free(text);
    return !file->failure;
}

static void forget(csv_file *file)
{
    free(file->path);
    free(file->replaces);
    *file = (csv_file){0};
}

bool csv_open(csv_file *file, const char *path, csv_shape shape, error *err)
{
    *file = (csv_file){.path = alloc_string(path), .fd = -1, .shape = shape};
    open_target(file);
    if (file->fd >= 0 && append(file, NULL))
        return true;
    error_set(err, "cannot write %s: %s", file->path,
              strerror(file->fd < 0 ? errno : file->failure));
    if (file->fd >= 0) {
        close(file->fd);
        if (file->regular)
            unlink(file->path);
    }
    forget(file);
    return false;
}

bool csv_continue(csv_file *file, const char *path, const csv_start *start, error *err)
{
    if (!file_write(start->source, start->text, err))
        return false;
    char *real = realpath(path, NULL);
    *file = (csv_file){.path = alloc_string(start->source),
                       .fd = open(start->source, O_WRONLY | O_APPEND | O_CLOEXEC),
                       .regular = true,
                       .whole_bytes = (off_t)strlen(start->text),
                       .rows = start->rows,
                       .shape = start->shape};
    if (file->fd < 0)
        error_set(err, "cannot write %s: %s", file->path, strerror(errno));
    if (strcmp(path, start->source) != 0)
        file->replaces = alloc_string(real ? real : path);
    free(real);
    if (file->fd >= 0)
        return true;
    forget(file);
    return false;
}

bool csv_write(csv_file *file, const row *line)
{
    if (!file->path)
        return true;
    bool failed_before = file->failure;
    if (!failed_before && append(file, line)) {
        file->rows++;
        return true;
    }
    if (!failed_before)
        fprintf(stderr, "convrig: these rows did not fit in %s:\n", file->path);
    columns_print_row(stderr, file->shape, line);
    return false;
}

bool csv_close(csv_file *file, bool complete, error *err)
{
    if (!file->path)
        return true;
    /* Some file systems report a full disk only now. */
    if (file->regular && fsync(file->fd) != 0 && !file->failure)
        file->failure = errno;
    if (close(file->fd) != 0 && !file->failure)
        file->failure = errno;
    if (complete && !file->failure && file->replaces && rename(file->path, file->replaces) != 0)
        file->failure = errno;

    bool ok = !file->failure ||
              error_fail(err, "cannot write %s: %s", file->path, strerror(file->failure));
    if ((!complete || !ok) && file->regular) {
        if (file->rows)
            fprintf(stderr, "convrig: %s holds the %zu finished row%s\n", file->path, file->rows,
                    text_plural((int64_t)file->rows));
        else if (file->replaces)
            unlink(file->path);
        if (file->replaces)
            fprintf(stderr, "convrig: the earlier %s is unchanged\n", file->replaces);
    }
    forget(file);
    return ok;
}
