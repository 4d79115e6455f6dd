#include "base/folders.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool folder_draft_open(folder_draft *draft, const char *target, error *err)
{
    /* The real path has no slash at its end, and leads through a link to the folder itself. */
    if (!make_folders(target, err))
        return false;
    draft->target = realpath(target, NULL);
    if (!draft->target)
        return error_fail(err, "%s: %s", target, strerror(errno));
    rmdir(draft->target); /* if it was made just now */
    draft->path = alloc_format("%s.partial-%d", draft->target, (int)getpid());
    folder_remove(draft->path);
    if (make_folders(draft->path, err))
        return true;
    folder_draft_close(draft);
    return false;
}

/* For file systems, such as NFS, that cannot exchange two names at once. */
static bool replace_in_two_steps(const folder_draft *draft)
{
    char *aside = alloc_format("%s.replaced-%d", draft->target, (int)getpid());
    bool ok = rename(draft->target, aside) == 0;
    if (ok && rename(draft->path, draft->target) != 0) {
        int cause = errno;
        rename(aside, draft->target);
        errno = cause;
        ok = false;
    }
    if (ok)
        folder_remove(aside);
    free(aside);
    return ok;
}

bool folder_draft_publish(folder_draft *draft, error *err)
{
    bool ok = !path_is_folder(draft->target) ? rename(draft->path, draft->target) == 0
                                             : renameat2(AT_FDCWD, draft->path, AT_FDCWD,
                                                         draft->target, RENAME_EXCHANGE) == 0 ||
                                                   replace_in_two_steps(draft);
    return ok || error_fail(err, "cannot write %s: %s", draft->target, strerror(errno));
}

void folder_draft_close(folder_draft *draft)
{
    folder_remove(draft->path);
    free(draft->path);
    free(draft->target);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
