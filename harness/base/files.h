/* Small file helpers, and the parts of an installation. Returned strings are the caller's. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include "base/alloc.h"
#include "base/error.h"

#include <stdio.h>

/* `relative` under the folder that holds bin/convrig, wherever that has been moved. */
char *installed_path(const char *relative);

/* The names in `folder` that end in `suffix`, without it, sorted. */
string_list folder_stems(const char *folder, const char *suffix);

/* What follows the last slash, within `path`. */
const char *path_name(const char *path);

/* The file name without its folder and last extension. */
char *path_stem(const char *path);

/* Like realpath: NULL, with errno set, if there is no such file. */
char *path_real(const char *path);
/* Where links lead, even if no file is there yet. */
char *path_resolve(const char *path);

bool path_is_folder(const char *path);

/* The whole of a file or pipe, with a NUL after it. NULL if it is larger than `limit`. */
char *file_read(const char *path, size_t limit, size_t *length, error *err);

bool file_copy(const char *source, const char *copy, error *err);

/* Whether both paths lead to one regular file. `a` may be NULL. */
bool file_is_same(const char *a, const char *b);

/* Standard output or standard error, if the path leads to the same file; else NULL. */
FILE *file_standard_stream(const char *path);

/* Like mkdir -p. */
bool make_folders(const char *path, error *err);

/* What follows `prefix` on the first line that starts with it, or NULL. */
char *file_line_after(const char *path, const char *prefix);

/* Sets errno on failure. */
bool write_fully(int fd, const void *data, size_t bytes);

#endif
