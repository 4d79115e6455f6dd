#include "results/row.h"

#include "base/csv.h"
#include "base/hash.h"

#include <stdlib.h>

result_row row_empty(void)
{
    result_row row = {.status = STATUS_COUNT};
    for (column_id which = 0; which < COLUMN_END; which++)
        row_clear(&row, which);
    return row;
}

result_row row_copy(const result_row *row)
{
    result_row copy = *row;
    copy.file = NULL;
    for (column_id which = 0; which < COLUMN_END; which++)
        if (column_at(which).kind == CELL_TEXT)
            copy.cells[which].text = alloc_string_or_null(row->cells[which].text);
    copy.extras = alloc_copy(row->extras, row->extra_count, sizeof *row->extras);
    for (size_t i = 0; i < row->extra_count; i++)
        copy.extras[i].text = alloc_string(row->extras[i].text);
    if (row->samples)
        copy.samples = alloc_copy(row->samples, (size_t)row->cells[COLUMN_SAMPLES].integer,
                                  sizeof *row->samples);
    return copy;
}

void row_free(result_row *row)
{
    for (column_id which = 0; which < COLUMN_END; which++)
        row_clear(row, which);
    for (size_t i = 0; i < row->extra_count; i++)
        free(row->extras[i].text);
    free(row->extras);
    free(row->samples);
}

const char *row_text(const result_row *row, column_id which)
{
    return row->cells[which].text ? row->cells[which].text : "";
}

double row_number(const result_row *row, column_id which)
{
    if (column_at(which).kind == CELL_FRACTION)
        return row->cells[which].fraction;
    return row->cells[which].integer < 0 ? NAN : (double)row->cells[which].integer;
}

/* A file that was edited elsewhere may have more than our six digits. */
static short_text spell_fraction(double value)
{
    short_text usual = text_short("%.6g", value);
    return strtod(usual.text, NULL) == value ? usual : text_short("%.15g", value);
}

const char *row_spell(const result_row *row, column_id which, short_text *digits)
{
    if (column_at(which).kind == CELL_TEXT)
        return row_text(row, which);
    if (isnan(row_number(row, which)))
        return "";
    if (column_at(which).kind == CELL_INTEGER)
        *digits = text_short("%" PRId64, row->cells[which].integer);
    else
        *digits = spell_fraction(row->cells[which].fraction);
    return digits->text;
}

bool row_is(const result_row *row, column_id which, const char *word)
{
    return csv_names_match(row_text(row, which), word);
}

void row_set_text(result_row *row, column_id which, const char *text)
{
    row_take_text(row, which, text && *text ? alloc_string(text) : NULL);
}

void row_take_text(result_row *row, column_id which, char *text)
{
    free(row->cells[which].text);
    row->cells[which].text = text;
    if (which != COLUMN_STATUS)
        return;
    row->status = 0;
    while (row->status < STATUS_COUNT && !row_is(row, which, status_names[row->status]))
        row->status++;
}

void row_set_integer(result_row *row, column_id which, int64_t value)
{
    row->cells[which].integer = value;
}

void row_set_fraction(result_row *row, column_id which, double value)
{
    row->cells[which].fraction = isnan(value) ? NAN : strtod(text_short("%.6g", value).text, NULL);
}

void row_clear(result_row *row, column_id which)
{
    if (column_at(which).kind == CELL_TEXT)
        row_take_text(row, which, NULL);
    else if (column_at(which).kind == CELL_INTEGER)
        row_set_integer(row, which, -1);
    else
        row_set_fraction(row, which, NAN);
}

void row_set_case(result_row *row, const conv_case *item)
{
    row_set_text(row, COLUMN_SUITE, item->suite);
    row_set_text(row, COLUMN_CASE, item->name);
    row_set_integer(row, COLUMN_COUNT, item->count);
    for (column_id which = COLUMN_PROBLEM; which < COLUMN_END; which++) {
        const problem_field *field = &problem_fields[which - COLUMN_PROBLEM];
        int64_t value = field_get(field, &item->problem);
        if (field->words)
            row_set_text(row, which, name_of(field->words, (uint64_t)value));
        else if (field->is_real)
            row->cells[which].fraction = field_get_real(field, &item->problem);
        else
            row_set_integer(row, which, value);
    }
}

bool row_problem(const result_row *row, conv_problem *problem)
{
    *problem = (conv_problem){0};
    error err;
    for (column_id which = COLUMN_PROBLEM; which < COLUMN_END; which++) {
        const problem_field *field = &problem_fields[which - COLUMN_PROBLEM];
        uint64_t word = 0;
        if (field->is_real) {
            field_set_real(field, problem, row_number(row, which));
            continue;
        }
        if (field->words ? !name_parse(field->words, "", row_text(row, which), &word, &err)
                         : !field->inferred && row->cells[which].integer < field->least)
            return false;
        field_set(field, problem, field->words ? (int64_t)word : row->cells[which].integer);
    }
    problem->bias = problem->bias > 0;
    problem->scale = problem->scale > 0;
    problem->residual = problem->residual > 0;
    problem->transposed = problem->transposed > 0;
    return problem_is_consistent(problem) && problem_complete(problem, &(problem_part){0}, &err);
}

uint64_t row_problem_key(const result_row *row)
{
    uint64_t key = 0;
    for (column_id which = COLUMN_PROBLEM; which < COLUMN_END; which++) {
        const problem_field *field = &problem_fields[which - COLUMN_PROBLEM];
        if (field->is_real)
            key = hash_number(key, (float)row_number(row, which));
        else if (!field->inferred)
            key = field->words ? hash_text(key, row_text(row, which))
                               : random_at(key, (uint64_t)row->cells[which].integer);
    }
    return key;
}

uint64_t row_case_key(const result_row *row)
{
    return hash_text(hash_text(row_problem_key(row), row_text(row, COLUMN_SUITE)),
                     row_text(row, COLUMN_CASE));
}

double row_time(const result_row *row, column_id which)
{
    /* A spreadsheet may have rewritten the date in a form that could be read two ways. */
    const struct {
        column_id source;
        const char *form;
    } forms[] = {{which, "%Y-%m-%dT%T%z"},         {which, "%Y-%m-%dT%T"}, {which, "%Y-%m-%d %T"},
                 {COLUMN_RUN_ID, "%Y%m%dT%H%M%S"}, {which, "%Y-%m-%d %R"}, {which, "%Y-%m-%d"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm parts = {0};
        if (strptime(row_text(row, forms[i].source), forms[i].form, &parts) &&
            parts.tm_year >= 70) {
            long offset = parts.tm_gmtoff;
            return (double)(timegm(&parts) - offset);
        }
    }
    return 0;
}

void row_print_header(csv_writer *to, const column_list *columns)
{
    csv_begin_file(to);
    for (size_t i = 0; i < columns->count; i++)
        csv_put_text(to, columns->items[i].name);
    csv_end_row(to);
}

/* A column that this version does not know may hold numbers, which must stay numbers. */
static void print_extra(csv_writer *to, const result_row *row, uint64_t key)
{
    const char *text = "";
    for (size_t i = 0; i < row->extra_count; i++)
        if (row->extras[i].key == key)
            text = row->extras[i].text;
    char *end;
    bool number = !text[strspn(text, "0123456789.e+-")] && isfinite(strtod(text, &end)) && !*end;
    (number ? csv_put_digits : csv_put_text)(to, text);
}

void row_print(csv_writer *to, const column_list *columns, const result_row *row)
{
    for (const listed_column *each = columns->items; each < columns->items + columns->count;
         each++) {
        short_text digits;
        if (each->which == COLUMN_END)
            print_extra(to, row, each->key);
        else if (column_at(each->which).kind == CELL_TEXT)
            csv_put_text(to, row_text(row, each->which));
        else
            csv_put_digits(to, row_spell(row, each->which, &digits));
    }
    csv_end_row(to);
}
