#include "runner/worker/traceback.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BEFORE_PATH "  File \""
#define AFTER_PATH "\", line "

static bool is_users(const char *path)
{
    return *path != '<' && !strstr(path, "/lib/python") && !strstr(path, "/lib64/python") &&
           !strstr(path, "-packages/") && !strstr(path, "/convrig/_");
}

short_text traceback_find_line(int fd)
{
    char text[1 << 15] = "";
    if (pread(fd, text, sizeof text - 1, 0) <= 0)
        return (short_text){""};
    /* There is no current thread if the one that crashed is not Python's. */
    char *current = strstr(text, "Current thread");
    for (char *path = current ? current : text, *end;
         (path = strstr(path, BEFORE_PATH)) && (end = strstr(path, AFTER_PATH)); path = end + 1) {
        path += strlen(BEFORE_PATH);
        *end = '\0';
        if (is_users(path))
            return text_short("%s:%ld", path_name(path),
                              strtol(end + strlen(AFTER_PATH), NULL, 10));
    }
    return (short_text){""};
}
