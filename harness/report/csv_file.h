/* A CSV that holds only whole rows at every moment, and never costs an earlier one.
 *
 * Where a file of that name exists, rows go to NAME.partial, which replaces it only when the run is
 * complete. Otherwise they go straight to the name. */
#ifndef REPORT_CSV_FILE_H
#define REPORT_CSV_FILE_H

#include "report/columns.h"

#include <sys/types.h>

typedef struct {
    char *path;     /* being written; NULL when closed or never opened */
    char *replaces; /* when complete, or NULL */
    int fd;
    bool regular;
    off_t whole_bytes;
    size_t rows;
    csv_shape shape;
    int failure; /* errno of the first failed write */
} csv_file;

bool csv_open(csv_file *file, const char *path, csv_shape shape, error *err);

/* The finished rows of an earlier attempt. */
typedef struct {
    char *source; /* the file that they came from: the CSV itself, or one of its .partial files */
    char *text;   /* with the header */
    size_t rows;
    csv_shape shape;
} csv_start;

/* Replaces the source with that text, and goes on writing there. */
bool csv_continue(csv_file *file, const char *path, const csv_start *start, error *err);

/* Attempts count from 1. The caller's to free. */
char *csv_partial_name(const char *path, int attempt);

/* After a failed write, this row and all later ones go to standard error. */
bool csv_write(csv_file *file, const row *line);

/* Says on standard error where the rows of an incomplete run are. */
bool csv_close(csv_file *file, bool complete, error *err);

#endif
