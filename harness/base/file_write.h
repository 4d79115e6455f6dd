/* Writing a file so that it appears whole or not at all. No temporary name can be another file's.
 */
#ifndef BASE_FILE_WRITE_H
#define BASE_FILE_WRITE_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/text_buffer.h"

/* A link is written through, and so is a pipe or a device. */
bool file_write(const char *path, const char *text, error *err);
/* The same, and it closes and frees the buffer. */
bool file_write_buffer(const char *path, text_buffer *buffer, error *err);
/* In place, for a file that others write too or hold open. */
bool file_append(const char *path, const char *text, error *err);

/* Whether file_write can be expected to work, so that a long run does not find out at its end. */
bool file_can_be_written(const char *path, error *err);

/* A new file beside `target`, under a name that nothing else has. */
typedef struct {
    char *target, *path;
    int fd;
    unfinished unfinished;
} staged_file;

/* Sets errno on failure. Close it either way. */
bool staged_file_open(staged_file *file, const char *target);
/* If `ok`, puts it in the target's place. Otherwise, or if that fails, removes it and leaves errno
 * with the cause. */
bool staged_file_close(staged_file *file, bool ok);

/* Gives an open file or folder the mode of the one that it is to replace, if there is one, and
 * where that is allowed its owner. */
void file_inherit_access(int fd, const char *replaced);

/* Keeps other convrig processes from writing a file. Start from {0}. */
typedef struct {
    char *path; /* of the lock, a hidden file beside it */
    int fd;
} file_lock;

/* Fails only if another process holds it. Pipes and devices need none. */
bool file_lock_take(file_lock *lock, const char *path, error *err);
void file_lock_release(file_lock *lock);

#endif
