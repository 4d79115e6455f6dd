#include "base/folders.h"

#include "base/file_write.h"
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool staged_folder_open(staged_folder *staged, const char *target, error *err)
{
    /* The real path has no slash at its end, and leads through a link to the folder itself. */
    bool existed = path_is_folder(target);
    if (!make_folders(target, err))
        return false;
    staged->target = path_resolve(target);
    if (!existed)
        rmdir(staged->target);
    staged->path = alloc_format("%s.partial-%d", staged->target, (int)getpid());
    folder_remove(staged->path);
    staged->unfinished = (unfinished){folder_remove, staged->path};
    unfinished_begin(&staged->unfinished);
    if (make_folders(staged->path, err))
        return true;
    staged_folder_close(staged);
    return false;
}

/* For file systems, such as NFS, that cannot exchange two names at once. */
static bool replace_in_two_steps(const staged_folder *staged)
{
    char *aside = alloc_format("%s.replaced-%d", staged->target, (int)getpid());
    bool ok = rename(staged->target, aside) == 0;
    if (ok && rename(staged->path, staged->target) != 0) {
        int cause = errno;
        rename(aside, staged->target);
        errno = cause;
        ok = false;
    }
    if (ok)
        folder_remove(aside);
    free(aside);
    return ok;
}

bool staged_folder_publish(staged_folder *staged, error *err)
{
    int fd = open(staged->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        file_inherit_access(fd, staged->target);
        close(fd);
    }
    bool ok = !path_is_folder(staged->target) ? rename(staged->path, staged->target) == 0
                                              : renameat2(AT_FDCWD, staged->path, AT_FDCWD,
                                                          staged->target, RENAME_EXCHANGE) == 0 ||
                                                    replace_in_two_steps(staged);
    return ok || error_fail(err, "cannot write %s: %s", staged->target, strerror(errno));
}

void staged_folder_close(staged_folder *staged)
{
    folder_remove(staged->path);
    unfinished_end(&staged->unfinished);
    free(staged->path);
    free(staged->target);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) != 0)
        alloc_check_errno();
}
