/* Results for people and CI servers: a page, JUnit XML, and Markdown for a pull request. They suit
 * untimed rows too, and show `notes`. Each file appears whole or not at all. */
#ifndef STORED_SUMMARIES_H
#define STORED_SUMMARIES_H

#include "stored/results.h"

typedef struct history history;

/* `past` may be NULL. Otherwise `latest` is what history_finish gave. */
bool html_write(const results *latest, const history *past, const char *path, error *err);
bool junit_write(const results *all, const char *path, error *err);
bool markdown_write(const results *all, const char *path, error *err);

/* NULL for those not wanted. */
typedef struct {
    const char *html, *junit, *markdown;
} summary_paths;

/* Tries each, and prints any error: EXIT_PASSED or EXIT_NOT_DONE. */
exit_code summaries_write(const results *latest, const history *past, summary_paths paths);

#endif
