/* A results CSV, read back. Only the columns `backend` and `status` must be there. */
#ifndef STORED_RESULTS_H
#define STORED_RESULTS_H

#include "base/alloc.h"
#include "base/csv.h"
#include "check/outcome.h"
#include "stored/fields.h"

typedef struct results results;

typedef struct {
    const results *file;
    const csv_record *record;
    row_status status;    /* STATUS_COUNT for a word that this version does not know */
    uint64_t problem_key; /* equal for equal problems, whatever their names */
    double numbers[FIELD_END - FIRST_NUMBER_FIELD];
} result_row;

struct results {
    csv_table table;        /* with every column; `cut_off_line` tells of a dropped row */
    int columns[FIELD_END]; /* -1 where absent */
    result_row *rows;
    size_t count;
    string_list notes; /* that the summaries show: the reader's, and any that the caller adds */
    bool undone;       /* the job could not be done, for a cause that the rows may not show */
};

typedef enum {
    RESULTS_WHOLE,        /* a cut-off last row is an error */
    RESULTS_DROP_CUT_OFF, /* it is dropped, with a note */
    RESULTS_DROP_UNENDED, /* and so is a last row that only lacks its line end */
} results_ending;

/* NULL on failure. `foreign` may be NULL; it tells another kind of table from damaged results. */
results *results_read_file(const char *path, results_ending ending, bool *foreign, error *err);
results *results_read_text(const char *name, const char *bytes, size_t length,
                           results_ending ending, error *err);
void results_free(results *self);

/* The error names the first of the fields from `first` to `last` that the file lacks. */
bool results_require(const results *self, field first, field last, error *err);

/* Whether the file has fewer rows than its run or shard was to have. If so it adds a note. */
bool results_note_gap(const results *self, string_list *notes);

/* "" or NaN where the cell is empty or the column absent. */
const char *result_text(const result_row *row, field which);
double result_number(const result_row *row, field which);
/* From a shard that has not been merged. */
bool result_is_of_lone_shard(const result_row *row);
/* Whether the cell is this word, in any letter case. */
bool result_is(const result_row *row, field which, const char *word);

/* False if a column is absent, or they make no problem that this version knows. */
bool result_problem(const result_row *row, convrig_problem *problem);

/* In seconds since 1970, from that column or else from `run_id`. 0 if neither holds a date. */
double result_time(const result_row *row, field which);

#endif
