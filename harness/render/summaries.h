/* Results for people and CI servers: a page, JUnit XML, and Markdown for a pull request. They suit
 * untimed rows too, and show `notes`. Each file appears whole or not at all. */
#ifndef RENDER_SUMMARIES_H
#define RENDER_SUMMARIES_H

#include "results/series.h"

/* `past` may be NULL. Otherwise `latest` is what history_finish gave. */
bool html_write(const results *latest, const history *past, const char *path, error *err);
bool junit_write(const results *all, const char *path, error *err);
bool markdown_write(const results *all, const char *path, error *err);
/* The fastest options for each problem: as a C header if the path is named like one, else as JSON.
 */
bool dispatch_write(const results *all, const char *path, error *err);
bool dispatch_is_header(const char *path);
/* One JSON object for each row of a run that has just been made. */
bool json_rows_write(const results *all, const char *path, error *err);
/* Google Benchmark's JSON, of a run that has just been made. `context` is keys and values in turn,
 * then NULL. Refused cases are left out. In a timed run so are all rows with no time, which
 * compare.py would read as infinitely fast. */
bool json_write(const results *all, const char *const *context, bool timed, const char *path,
                error *err);

#endif
