#include "results/read.h"

#include "base/csv.h"
#include "base/files.h"
#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_NAMES_IN_HEADER = 3 };

#define LARGEST_FILE ((size_t)2048 * MIB)

static bool read_number(const csv_table *table, size_t index, int position, column_id which,
                        result_row *row, error *err)
{
    cell *into = &row->cells[which];
    bool whole = column_at(which).kind == CELL_INTEGER;
    if (!(whole ? csv_table_integer(table, index, position, &into->integer, err)
                : csv_table_number(table, index, position, &into->fraction, err)))
        return false;
    double value = whole ? (double)into->integer : into->fraction;
    if (value < 0 && !(which >= COLUMN_PROBLEM && !whole))
        error_set(err, "%g is negative", value);
    else if (which == COLUMN_FORMAT && value > CSV_FORMAT)
        error_set(err, "format %g is newer than this convrig, which reads %d", value, CSV_FORMAT);
    else
        return true;
    csv_table_locate(table, index, position, err);
    return false;
}

static void set_defaults(result_row *row)
{
    for (column_id which = COLUMN_PROBLEM; which < COLUMN_END; which++) {
        const problem_field *field = &problem_fields[which - COLUMN_PROBLEM];
        if (!field->optional || !isnan(row_number(row, which)))
            continue;
        if (field->is_real)
            row_set_fraction(row, which, 0);
        else
            row_set_integer(row, which, field->least);
    }
}

/* The row's word for an empty cell, or "". Only a column of numbers can show it, since a label may
 * be any text. */
static const char *missing_word(const results *self, const csv_record *record)
{
    for (size_t i = 0; i < self->columns.count; i++) {
        column_id which = self->columns.items[i].which;
        if (which != COLUMN_END && column_at(which).kind != CELL_TEXT &&
            csv_says_missing(record->cells[i]))
            return record->cells[i];
    }
    return "";
}

static bool read_row(results *self, const csv_table *table, size_t index, error *err)
{
    result_row row = row_empty();
    row.file = self->name;
    row.line = table->rows[index].line;
    const char *missing = missing_word(self, &table->rows[index]);
    bool ok = true;
    for (size_t i = 0; ok && i < self->columns.count; i++) {
        const listed_column *column = &self->columns.items[i];
        const char *text = table->rows[index].cells[i];
        bool is_name = column->which == COLUMN_CASE || column->which == COLUMN_BACKEND;
        if (!*text || (!is_name && strcmp(text, missing) == 0)) {
            ok = (column->which != COLUMN_BACKEND && column->which != COLUMN_STATUS) ||
                 error_fail(err, "%s:%zu: this row has no %s; is it cut off, or not a result?",
                            self->name, row.line, column->name);
        } else if (column->which == COLUMN_END) {
            row.extras = alloc_grow(row.extras, row.extra_count, sizeof *row.extras);
            row.extras[row.extra_count++] = (extra_cell){column->key, alloc_string(text)};
        } else if (column_at(column->which).kind == CELL_TEXT) {
            row_set_text(&row, column->which, text);
        } else {
            ok = read_number(table, index, (int)i, column->which, &row, err);
        }
    }
    set_defaults(&row);
    results_add(self, row);
    return ok;
}

static void note_ending(results *self, csv_table *table, results_ending ending)
{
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
    self->cut_off = table->cut_off_line;
    if (table->cut_off_line)
        string_list_take(&self->notes, alloc_format("%s:%zu: the last row is cut off, and left out",
                                                    table->name, table->cut_off_line));
}

static bool read_table(csv_table *table, const char *name, const char *bytes, size_t length,
                       results_ending ending, error *err)
{
    const char *names[COLUMN_END + 1] = {0}, *fractions[COLUMN_END + 1] = {0};
    size_t name_count = 0, fraction_count = 0;
    /* An error lists the first few names, so those start with the ones that say most. */
    for (int i = 0; i < COLUMN_END; i++) {
        column_info each = column_at((COLUMN_SUITE + i) % COLUMN_END);
        if (each.name)
            names[name_count++] = each.name;
        if (each.name && each.kind == CELL_FRACTION)
            fractions[fraction_count++] = each.name;
    }
    csv_expectation expected = {names, LEAST_NAMES_IN_HEADER, fractions, ending != RESULTS_WHOLE};
    return csv_table_read(table, name, bytes, length, &expected, err);
}

static results *read_results(const char *name, const char *bytes, size_t length,
                             results_ending ending, bool *foreign, error *err)
{
    results *self = results_create(name);
    csv_table table;
    bool ok = read_table(&table, name, bytes, length, ending, err);
    for (size_t i = 0; i < table.column_count; i++)
        column_list_append(&self->columns, table.header.cells[i]);
    /* Without a header it is another kind of file, unless it looks like damaged results. */
    *foreign = ok ? !column_list_has(&self->columns, COLUMN_BACKEND) &&
                        !column_list_has(&self->columns, COLUMN_STATUS)
                  : !table.header.line && length && !memchr(bytes, '\0', length) &&
                        !memmem(bytes, length, "run_id", strlen("run_id"));
    ok = ok && results_require(self, COLUMN_BACKEND, err) &&
         results_require(self, COLUMN_STATUS, err);
    if (ok)
        note_ending(self, &table, ending);
    for (size_t i = 0; ok && i < table.row_count; i++)
        ok = read_row(self, &table, i, err);
    csv_table_free(&table);
    if (ok)
        return self;
    results_free(self);
    return NULL;
}

results *results_read_file(const char *path, results_ending ending, bool *foreign, error *err)
{
    size_t length = 0;
    char *bytes = file_read(path, LARGEST_FILE, &length, err);
    results *self =
        bytes ? read_results(path, bytes, length, ending, foreign ? foreign : &(bool){0}, err)
              : NULL;
    free(bytes);
    return self;
}
