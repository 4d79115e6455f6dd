/* Rows with their columns and their tally: a run, a stored file, or what is made from several. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "results/tally.h"

typedef struct {
    char *name;
    column_list columns;
    result_row *rows;
    size_t count;
    tally tally;
    string_list notes; /* that the summaries show: the reader's, and any that the caller adds */
    bool cut_off;      /* its file's last row was, and is left out */
} results;

results *results_create(const char *name);
/* Takes the row over. */
void results_add(results *self, result_row row);
void results_free(results *self);

/* Fails, naming it, if the file lacks the column. */
bool results_require(const results *self, column_id which, error *err);

/* Whether the file has fewer rows than its run or shard was to have. If so it adds a note. */
bool results_note_gap(const results *self, string_list *notes);

/* A sentence on rows whose times are too uncertain to go by, or NULL. The caller's to free. */
char *results_noise_warning(const results *self);

/* What every summary must say: that times are stored or noisy, and so weak evidence, what keeps a
 * backend from its job, and the notes. */
string_list results_warnings(const results *self);

/* The whole file at once. */
bool results_write_csv(const results *self, const char *path, csv_style style, error *err);

#endif
