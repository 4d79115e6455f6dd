#include "stored/results.h"

#include "base/files.h"
#include "base/hash_map.h"
#include "base/numbers.h"
#include "model/problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NEWEST_FORMAT = 1, LEAST_NAMES_IN_HEADER = 3 };

#define LARGEST_FILE ((size_t)2048 * MIB)

const char *result_text(const result_row *row, field which)
{
    int column = row->file->columns[which];
    return column < 0 ? "" : row->record->cells[column];
}

double result_number(const result_row *row, field which)
{
    return row->numbers[which - FIRST_NUMBER_FIELD];
}

bool result_is(const result_row *row, field which, const char *word)
{
    return csv_names_match(result_text(row, which), word);
}

static bool read_number(const results *self, size_t index, field which, double *value, error *err)
{
    int column = self->columns[which];
    *value = NAN;
    if (column < 0 || !*self->table.rows[index].cells[column])
        return true;
    int64_t whole = 0;
    if (which >= FIRST_FRACTION_FIELD
            ? !csv_table_number(&self->table, index, column, value, err)
            : !csv_table_integer(&self->table, index, column, &whole, err))
        return false;
    if (which < FIRST_FRACTION_FIELD)
        *value = (double)whole;
    if (*value < 0)
        error_set(err, "%g is negative", *value);
    else if (which == FIELD_FORMAT && whole > NEWEST_FORMAT)
        error_set(err, "format %g is newer than this convrig, which reads %d", *value,
                  NEWEST_FORMAT);
    else
        return true;
    csv_table_locate(&self->table, index, column, err);
    return false;
}

static bool read_row(results *self, size_t index, error *err)
{
    result_row *row = &self->rows[index];
    *row = (result_row){.file = self, .record = &self->table.rows[index]};
    for (field which = FIELD_BACKEND; which <= FIELD_STATUS; which++)
        if (!*result_text(row, which))
            return error_fail(err, "%s:%zu: this row has no %s; is it cut off, or not a result?",
                              self->table.name, row->record->line, field_names[which]);
    for (field which = FIRST_NUMBER_FIELD; which < FIELD_END; which++)
        if (!read_number(self, index, which, &row->numbers[which - FIRST_NUMBER_FIELD], err))
            return false;
    while (row->status < STATUS_COUNT && !result_is(row, FIELD_STATUS, status_names[row->status]))
        row->status++;
    for (field which = FIRST_PROBLEM_FIELD; which <= LAST_PROBLEM_FIELD; which++)
        row->problem_key = which < FIRST_NUMBER_FIELD
                               ? hash_text(row->problem_key, result_text(row, which))
                               : hash_number(row->problem_key, result_number(row, which));
    return true;
}

static void note_ending(results *self, results_ending ending)
{
    csv_table *table = &self->table;
    if (table->unended && ending == RESULTS_DROP_UNENDED) {
        table->cut_off_line = table->rows[--table->row_count].line;
        free(table->rows[table->row_count].cells);
    } else if (table->unended) {
        string_list_take(&self->notes,
                         alloc_format("%s:%zu: the last row has no line end, so its '%s' may be "
                                      "cut off",
                                      table->name, table->rows[table->row_count - 1].line,
                                      table->header.cells[table->column_count - 1]));
    }
    if (table->cut_off_line)
        string_list_take(&self->notes, alloc_format("%s:%zu: the last row is cut off, and left out",
                                                    table->name, table->cut_off_line));
}

static results *read_results(const char *name, const char *bytes, size_t length,
                             results_ending ending, bool *foreign, error *err)
{
    results *self = alloc_zeroed(1, sizeof *self);
    csv_expectation expected = {.names = field_names,
                                .least = LEAST_NAMES_IN_HEADER,
                                .fractions = field_names + FIRST_FRACTION_FIELD,
                                .may_be_cut_off = ending != RESULTS_WHOLE};
    bool ok = csv_table_read(&self->table, name, bytes, length, &expected, err);
    for (field which = 0; which < FIELD_END; which++)
        self->columns[which] = csv_table_find(&self->table, field_names[which]);
    /* Without a header it is another kind of file, unless it looks like results that were damaged.
     */
    *foreign = ok ? self->columns[FIELD_BACKEND] < 0 && self->columns[FIELD_STATUS] < 0
                  : !self->table.header.line && length && !memchr(bytes, '\0', length) &&
                        !memmem(bytes, length, "run_id", strlen("run_id"));
    ok = ok && results_require(self, FIELD_BACKEND, FIELD_STATUS, err);
    if (ok)
        note_ending(self, ending);
    self->rows = alloc_zeroed(self->table.row_count, sizeof *self->rows);
    while (ok && self->count < self->table.row_count)
        ok = read_row(self, self->count++, err);
    if (ok)
        return self;
    results_free(self);
    return NULL;
}

results *results_read_text(const char *name, const char *bytes, size_t length,
                           results_ending ending, error *err)
{
    return read_results(name, bytes, length, ending, &(bool){false}, err);
}

results *results_read_file(const char *path, results_ending ending, bool *foreign, error *err)
{
    size_t length = 0;
    bool other_kind = false;
    char *bytes = file_read(path, LARGEST_FILE, &length, err);
    results *self = bytes ? read_results(path, bytes, length, ending, &other_kind, err) : NULL;
    if (foreign)
        *foreign = other_kind;
    free(bytes);
    return self;
}

void results_free(results *self)
{
    if (!self)
        return;
    csv_table_free(&self->table);
    string_list_free(&self->notes);
    free(self->rows);
    free(self);
}

bool results_require(const results *self, field first, field last, error *err)
{
    for (field which = first; which <= last; which++)
        if (self->columns[which] < 0)
            return error_fail(err, "%s has no column '%s'", self->table.name, field_names[which]);
    return true;
}

bool result_is_of_lone_shard(const result_row *row)
{
    return *result_text(row, FIELD_SHARD) && !*result_text(row, FIELD_SHARD_STARTED);
}

bool results_note_gap(const results *self, string_list *notes)
{
    if (!self->count)
        return false;
    const result_row *row = self->rows;
    double expected =
        result_number(row, result_is_of_lone_shard(row) ? FIELD_SHARD_ROWS : FIELD_JOB_ROWS);
    if ((double)self->count < expected)
        string_list_take(notes, alloc_format("%s is incomplete: it has %zu of its %.0f rows",
                                             self->table.name, self->count, expected));
    return (double)self->count < expected;
}

static bool read_needs(const result_row *row, uint64_t *needs)
{
    uint64_t direction, type, output_type, activation;
    error err;
    if (!name_parse(direction_names, "", result_text(row, FIELD_DIRECTION), &direction, &err) ||
        !name_parse(dtype_names, "", result_text(row, FIELD_DTYPE), &type, &err) ||
        !name_parse(dtype_names, "", result_text(row, FIELD_OUTPUT_DTYPE), &output_type, &err) ||
        !name_parse(activation_names, "", result_text(row, FIELD_ACTIVATION), &activation, &err))
        return false;
    *needs = direction | type | activation | (output_type != type ? CONVRIG_F32_OUTPUT : 0) |
             (result_number(row, FIELD_BIAS) > 0 ? CONVRIG_BIAS : 0);
    return output_type == type || output_type == CONVRIG_F32;
}

bool result_problem(const result_row *row, convrig_problem *problem)
{
    *problem = (convrig_problem){0};
    /* In the order of the fields. */
    int64_t *sizes[] = {
        &problem->n,         &problem->c,          &problem->h,          &problem->w,
        &problem->k,         &problem->r,          &problem->s,          &problem->stride_h,
        &problem->stride_w,  &problem->pad_top,    &problem->pad_bottom, &problem->pad_left,
        &problem->pad_right, &problem->dilation_h, &problem->dilation_w, &problem->groups};
    for (field which = FIELD_N; which <= FIELD_GROUPS; which++) {
        double size = result_number(row, which);
        bool padding = which >= FIELD_PAD_T && which <= FIELD_PAD_R;
        if (!(size >= !padding && size < 0x1p53))
            return false;
        *sizes[which - FIELD_N] = (int64_t)size;
    }
    problem_part culprit;
    error err;
    return read_needs(row, &problem->needs) && problem_complete(problem, &culprit, &err);
}

double result_time(const result_row *row, field which)
{
    /* A spreadsheet may have rewritten the date in a form that could be read two ways. */
    const struct {
        field source;
        const char *form;
    } forms[] = {{which, "%Y-%m-%dT%T%z"},        {which, "%Y-%m-%dT%T"}, {which, "%Y-%m-%d %T"},
                 {FIELD_RUN_ID, "%Y%m%dT%H%M%S"}, {which, "%Y-%m-%d %R"}, {which, "%Y-%m-%d"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm parts = {0};
        if (strptime(result_text(row, forms[i].source), forms[i].form, &parts) &&
            parts.tm_year >= 70) {
            long offset = parts.tm_gmtoff;
            return (double)(timegm(&parts) - offset);
        }
    }
    return 0;
}
