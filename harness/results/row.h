/* The one row, of a backend on a case, whether it has just run or was read from a file. */
#ifndef RESULTS_ROW_H
#define RESULTS_ROW_H

#include "base/csv_writer.h"
#include "model/cases.h"
#include "model/status.h"
#include "results/columns.h"

/* An empty one is NULL, -1 or NaN. */
typedef union {
    char *text;
    int64_t integer;
    double fraction;
} cell;

/* Of a column that this version does not know. It is kept so that rewriting loses nothing. */
typedef struct {
    uint64_t key;
    char *text;
} extra_cell;

/* It owns its memory, but for `file`. */
typedef struct {
    cell cells[COLUMN_END];
    extra_cell *extras;
    size_t extra_count;
    double *samples;   /* seconds a call, where it has just been timed; else NULL */
    row_status status; /* from its cell; STATUS_COUNT for a word that this version does not know */
    const char *file;  /* that it was read from, or NULL */
    size_t line;
} result_row;

result_row row_empty(void);
result_row row_copy(const result_row *row);
void row_free(result_row *row);

/* "" or NaN where the cell is empty. */
const char *row_text(const result_row *row, column_id which);
double row_number(const result_row *row, column_id which);
/* A cell of any kind as text, which for a number lies in `digits`. */
const char *row_spell(const result_row *row, column_id which, short_text *digits);
/* Whether the cell is this word, in any letter case. */
bool row_is(const result_row *row, column_id which, const char *word);

/* NULL empties the cell. */
void row_set_text(result_row *row, column_id which, const char *text);
/* The same, but the row takes the text over. */
void row_take_text(result_row *row, column_id which, char *text);
void row_set_integer(result_row *row, column_id which, int64_t value);
/* To six digits, so that a row is the same before it is stored and after. */
void row_set_fraction(result_row *row, column_id which, double value);
void row_clear(result_row *row, column_id which);

void row_set_case(result_row *row, const conv_case *item);
/* False if a column is absent, or they make no problem that this version knows. */
bool row_problem(const result_row *row, conv_problem *problem);
/* Equal for rows of one problem, whatever their names; and for those of one suite and name too. */
uint64_t row_problem_key(const result_row *row);
uint64_t row_case_key(const result_row *row);

/* In seconds since 1970, from that column or else from `run_id`. 0 if neither holds a date. */
double row_time(const result_row *row, column_id which);

/* The header comes with the style's byte-order mark. */
void row_print_header(csv_writer *to, const column_list *columns);
void row_print(csv_writer *to, const column_list *columns, const result_row *row);

#endif
