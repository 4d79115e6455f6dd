/* The folder that `convrig nightly` keeps:
 *
 *     lock                          held for the whole night, with flock
 *     runs/TIME.csv                 one for each night
 *     baselines/baseline-NUMBER/    the baseline has the highest, and the one before it stays
 *     report.html, junit.xml, summary.md
 *     last-shards/                  the logs and rows of the latest night on Slurm
 *     .tonight/
 *
 * A night is put together in .tonight and moved into place when it is whole, so one that is killed
 * leaves the history and the baseline as they were. */
#ifndef SESSION_NIGHTLY_FOLDER_H
#define SESSION_NIGHTLY_FOLDER_H

#include "base/error.h"
#include "results/results.h"

typedef struct {
    const char *path;
    int lock;              /* a descriptor, or -1 */
    short_text night;      /* tonight's name */
    string_list baselines; /* their paths, the oldest first */
    string_list paths;     /* that nightly_path has handed out */
    unfinished tonight;
} nightly_folder;

/* Makes it, locks it, and removes last night's summaries. Close it either way. */
bool nightly_folder_open(nightly_folder *self, const char *path, error *err);
void nightly_folder_close(nightly_folder *self);

/* Of something inside it. The text lives until the folder is closed. */
const char *nightly_path(nightly_folder *self, const char *name);

/* Each returns the new path, or NULL. */
const char *nightly_store_night(nightly_folder *self, const results *rows, csv_style style,
                                error *err);
const char *nightly_store_baseline(nightly_folder *self, const char *kept, error *err);

#endif
