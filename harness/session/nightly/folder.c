#include "session/nightly/folder.h"

#include "base/files.h"
#include "base/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define BASELINE_PREFIX "baseline-"

const char *nightly_path(nightly_folder *self, const char *name)
{
    char *path =
        alloc_format("%s%s%s", self->path, text_has_suffix(self->path, "/") ? "" : "/", name);
    string_list_take(&self->paths, path);
    return path;
}

static bool take_lock(nightly_folder *self, error *err)
{
    const char *path = nightly_path(self, "lock");
    self->lock = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (self->lock >= 0 && flock(self->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    return errno == EWOULDBLOCK ? error_fail(err, "another run is using %s", self->path)
                                : error_fail(err, "cannot lock %s: %s", path, strerror(errno));
}

static const char *path_of_night(nightly_folder *self)
{
    return nightly_path(self, text_short("runs/%s.csv", self->night.text).text);
}

static void name_the_night(nightly_folder *self)
{
    struct tm utc;
    strftime(self->night.text, sizeof self->night.text, "%Y%m%dT%H%M%SZ",
             gmtime_r(&(time_t){time(NULL)}, &utc));
    while (access(path_of_night(self), F_OK) == 0)
        text_append(self->night.text, sizeof self->night.text, "_");
}

static void list_baselines(nightly_folder *self)
{
    const char *parent = nightly_path(self, "baselines");
    string_list names = folder_stems(parent, "");
    for (size_t i = 0; i < names.count; i++)
        if (fnmatch(BASELINE_PREFIX "[0-9][0-9][0-9][0-9][0-9]", names.items[i], 0) == 0)
            string_list_take(&self->baselines, alloc_format("%s/%s", parent, names.items[i]));
    string_list_free(&names);
}

bool nightly_folder_open(nightly_folder *self, const char *path, error *err)
{
    *self = (nightly_folder){path, .lock = -1};
    if (!make_folders(nightly_path(self, "runs"), err) ||
        !make_folders(nightly_path(self, "baselines"), err) || !take_lock(self, err))
        return false;
    /* Last night's must not pass for tonight's. */
    unlink(nightly_path(self, "junit.xml"));
    unlink(nightly_path(self, "summary.md"));
    name_the_night(self);
    list_baselines(self);
    self->tonight = (unfinished){folder_remove, nightly_path(self, ".tonight")};
    unfinished_begin(&self->tonight);
    folder_remove(self->tonight.path);
    return make_folders(self->tonight.path, err);
}

void nightly_folder_close(nightly_folder *self)
{
    if (self->tonight.path) {
        folder_remove(self->tonight.path);
        unfinished_end(&self->tonight);
    }
    if (self->lock >= 0)
        close(self->lock);
    string_list_free(&self->baselines);
    string_list_free(&self->paths);
}

static bool move(const char *from, const char *to, error *err)
{
    return rename(from, to) == 0 || error_fail(err, "cannot write %s: %s", to, strerror(errno));
}

const char *nightly_store_night(nightly_folder *self, const results *rows, csv_style style,
                                error *err)
{
    const char *whole = nightly_path(self, ".tonight/night.csv"), *place = path_of_night(self);
    return results_write_csv(rows, whole, style, err) && move(whole, place, err) ? place : NULL;
}

const char *nightly_store_baseline(nightly_folder *self, const char *kept, error *err)
{
    const string_list *earlier = &self->baselines;
    const char *last = earlier->count ? path_name(earlier->items[earlier->count - 1]) : NULL;
    long number = last ? strtol(last + strlen(BASELINE_PREFIX), NULL, 10) : 0;
    const char *place =
        nightly_path(self, text_short("baselines/" BASELINE_PREFIX "%05ld", number + 1).text);
    if (!move(kept, place, err))
        return NULL;
    /* The one that it replaces stays, as a way back. */
    for (size_t i = 0; i + 1 < earlier->count; i++)
        folder_remove(earlier->items[i]);
    return place;
}
