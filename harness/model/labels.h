/* A backend's label is its name, and after a colon any options. */
#ifndef MODEL_LABELS_H
#define MODEL_LABELS_H

#include <stdbool.h>
#include <string.h>

static inline bool labels_share_name(const char *label, const char *other)
{
    size_t length = strcspn(label, ":");
    return length == strcspn(other, ":") && strncmp(label, other, length) == 0;
}

#endif
