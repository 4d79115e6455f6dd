/* Writing a folder so that it appears whole or not at all. */
#ifndef BASE_FOLDERS_H
#define BASE_FOLDERS_H

#include "base/error.h"

typedef struct {
    char *path; /* an empty folder beside the target, to fill */
    char *target;
} folder_draft;

bool folder_draft_open(folder_draft *draft, const char *target, error *err);

/* Puts the draft in the target's place. What was there goes when the draft is closed. */
bool folder_draft_publish(folder_draft *draft, error *err);

void folder_draft_close(folder_draft *draft);

/* Like rm -r. */
void folder_remove(const char *path);

#endif
