/* A CSV that holds only whole rows at every moment, and never costs an earlier one.
 *
 * Where a file of that name exists, rows go to NAME.partial, which replaces it only when the run is
 * complete. Otherwise they go straight to the name. */
#ifndef RESULTS_CSV_FILE_H
#define RESULTS_CSV_FILE_H

#include "results/results.h"

#include <sys/types.h>

typedef struct {
    char *path;     /* being written; NULL when closed or never opened */
    char *replaces; /* when complete, or NULL */
    int fd;
    bool regular;
    off_t whole_bytes;
    size_t rows;
    const column_list *columns;
    csv_style style;
    int failure; /* errno of the first failed write */
} csv_file;

bool csv_open(csv_file *file, const char *path, const column_list *columns, csv_style style,
              error *err);

/* Rewrites an earlier attempt with just its finished rows, and goes on writing there. `finished` is
 * named for that file: the CSV itself, or one of its .partial files. */
bool csv_continue(csv_file *file, const char *path, const results *finished, csv_style style,
                  error *err);

/* Attempts count from 1. The caller's to free. */
char *csv_partial_name(const char *path, int attempt);

/* After a failed write, this row and all later ones go to standard error. */
bool csv_write(csv_file *file, const result_row *row);

/* Says on standard error where the rows of an incomplete run are. */
bool csv_close(csv_file *file, bool complete, error *err);

#endif
