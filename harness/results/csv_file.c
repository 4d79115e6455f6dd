#include "results/csv_file.h"

#include "base/file_write.h"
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
static void open_partial(csv_file *file)
{
    errno = EEXIST;
    for (int attempt = 1; file->fd < 0 && errno == EEXIST; attempt++) {
        free(file->path);
        file->path = csv_partial_name(file->replaces, attempt);
        file->fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    if (file->fd >= 0)
        file_inherit_access(file->fd, file->replaces);
}

static void open_target(csv_file *file)
{
    struct stat status;
    if (stat(file->path, &status) != 0) {
        file->regular = true;
        file->fd = open(file->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    } else if (file_standard_stream(file->path)) {
        file->fd = fcntl(fileno(file_standard_stream(file->path)), F_DUPFD_CLOEXEC, 0);
    } else if (!S_ISREG(status.st_mode)) {
        file->fd = open(file->path, O_WRONLY | O_CLOEXEC);
    } else if (access(file->path, W_OK) == 0 && (file->replaces = path_real(file->path))) {
        file->regular = true;
        open_partial(file);
    }
}

/* The header if `row` is NULL. */
static bool append(csv_file *file, const result_row *row)
{
    text_buffer cells;
    csv_writer to = {text_buffer_open(&cells), file->style};
    if (row)
        row_print(&to, file->columns, row);
    else
        row_print_header(&to, file->columns);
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

bool csv_open(csv_file *file, const char *path, const column_list *columns, csv_style style,
              error *err)
{
    *file = (csv_file){.path = alloc_string(path), .fd = -1, .columns = columns, .style = style};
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

bool csv_continue(csv_file *file, const char *path, const results *finished, csv_style style,
                  error *err)
{
    const char *source = finished->name;
    if (!results_write_csv(finished, source, style, err))
        return false;
    *file = (csv_file){.path = alloc_string(source),
                       .replaces = strcmp(path, source) != 0 ? path_resolve(path) : NULL,
                       .regular = true,
                       .rows = finished->count,
                       .columns = &finished->columns,
                       .style = style};
    file->fd = open(source, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file->fd < 0)
        error_set(err, "cannot write %s: %s", source, strerror(errno));
    file->whole_bytes = lseek(file->fd, 0, SEEK_END);
    if (file->fd >= 0)
        return true;
    forget(file);
    return false;
}

bool csv_write(csv_file *file, const result_row *row)
{
    if (!file->path)
        return true;
    bool failed_before = file->failure;
    if (!failed_before && append(file, row)) {
        file->rows++;
        return true;
    }
    if (!failed_before)
        fprintf(stderr, "convrig: these rows did not fit in %s:\n", file->path);
    row_print(&(csv_writer){stderr, file->style}, file->columns, row);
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
