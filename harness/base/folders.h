/* Writing a folder so that it appears whole or not at all. */
#ifndef BASE_FOLDERS_H
#define BASE_FOLDERS_H

#include "base/alloc.h"
#include "base/error.h"

typedef struct {
    char *path; /* an empty folder beside the target, to fill */
    char *target;
    unfinished unfinished;
} staged_folder;

bool staged_folder_open(staged_folder *staged, const char *target, error *err);

/* Puts it in the target's place. What was there goes when it is closed. */
bool staged_folder_publish(staged_folder *staged, error *err);

void staged_folder_close(staged_folder *staged);

/* Like rm -r. */
void folder_remove(const char *path);

#endif
