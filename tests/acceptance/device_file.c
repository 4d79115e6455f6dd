/* Linked into a stand-in device, it opens the file nvidia0 as a driver would. Each worker that
 * loads it adds a line to `starts`: "held" if the program has that file open, or else "cold". */
#include <fcntl.h>
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool parent_has_open(const struct stat *file)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", (int)getppid());
    glob_t links = {0};
    glob(pattern, 0, NULL, &links);
    bool found = false;
    for (size_t i = 0; i < links.gl_pathc; i++) {
        struct stat other;
        found |= stat(links.gl_pathv[i], &other) == 0 && other.st_dev == file->st_dev &&
                 other.st_ino == file->st_ino;
    }
    globfree(&links);
    return found;
}

__attribute__((constructor)) static void attach(void)
{
    if (getenv("SLOW_TO_START"))
        usleep(130000); /* as a GPU is, which leaves no time to look for traits */
    struct stat file;
    FILE *log = fopen("starts", "a");
    if (!log)
        return;
    if (fstat(open("nvidia0", O_RDWR | O_CREAT, 0600), &file) == 0)
        fputs(parent_has_open(&file) ? "held\n" : "cold\n", log);
    fclose(log);
}
