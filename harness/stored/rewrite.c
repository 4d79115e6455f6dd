#include "stored/rewrite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t count_named(const char *const *names, size_t count, const char *name)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += csv_names_match(names[i], name);
    return found;
}

static size_t count_in_layout(const row_layout *layout, size_t count, const char *name)
{
    return count_named((const char *const *)layout->names.items, count, name);
}

static void add_column(row_layout *layout, const char *name)
{
    field which = 0;
    while (which < FIELD_END && !csv_names_match(name, field_names[which]))
        which++;
    layout->fields = alloc_grow(layout->fields, layout->names.count, sizeof *layout->fields);
    layout->fields[layout->names.count] = which;
    string_list_add(&layout->names, which < FIELD_END ? field_names[which] : name);
}

/* Columns that users added may share a name, or have none. */
void layout_add_file(row_layout *layout, const results *file)
{
    const char *const *names = file->table.header.cells;
    for (size_t i = 0; i < file->table.column_count; i++)
        if (count_in_layout(layout, layout->names.count, names[i]) <=
            count_named(names, i, names[i]))
            add_column(layout, names[i]);
}

void layout_add_field(row_layout *layout, field which)
{
    if (!count_in_layout(layout, layout->names.count, field_names[which]))
        add_column(layout, field_names[which]);
}

void layout_print_header(const row_layout *layout, csv_writer *to)
{
    csv_begin_file(to);
    for (size_t i = 0; i < layout->names.count; i++)
        csv_put_text(to, layout->names.items[i]);
    csv_end_row(to);
}

static void bind(row_layout *layout, const results *file)
{
    free(layout->sources);
    layout->sources = alloc_zeroed(layout->names.count, sizeof *layout->sources);
    layout->bound = file;
    for (size_t i = 0; i < layout->names.count; i++) {
        const char *name = layout->names.items[i];
        if (layout->fields[i] < FIELD_END) {
            layout->sources[i] = file->columns[layout->fields[i]];
            continue;
        }
        size_t earlier = count_in_layout(layout, i, name);
        layout->sources[i] = -1;
        for (size_t column = 0; column < file->table.column_count; column++)
            if (csv_names_match(file->table.header.cells[column], name) && earlier-- == 0)
                layout->sources[i] = (int)column;
    }
}

/* A column that this version does not know may hold numbers, which must stay numbers. */
static void put_unknown(csv_writer *to, const char *cell)
{
    char *end;
    bool number = !cell[strspn(cell, "0123456789.e+-")] && isfinite(strtod(cell, &end)) && !*end;
    if (number)
        csv_put_digits(to, cell);
    else
        csv_put_text(to, cell);
}

static void put_change(csv_writer *to, const field_change *change)
{
    if (change->which < FIRST_NUMBER_FIELD)
        csv_put_text(to, change->text);
    else
        csv_put_number(to, change->number);
}

void layout_print_row(row_layout *layout, csv_writer *to, const result_row *row,
                      const field_change *changes, size_t change_count)
{
    if (layout->bound != row->file)
        bind(layout, row->file);
    for (size_t i = 0; i < layout->names.count; i++) {
        field which = layout->fields[i];
        size_t change = 0;
        while (change < change_count && changes[change].which != which)
            change++;
        const char *cell = layout->sources[i] < 0 ? "" : row->record->cells[layout->sources[i]];
        if (change < change_count)
            put_change(to, &changes[change]);
        else if (which == FIELD_END)
            put_unknown(to, cell);
        else if (which < FIRST_NUMBER_FIELD || !*cell)
            csv_put_text(to, cell);
        else
            csv_put_digits(to, text_short(which < FIRST_FRACTION_FIELD ? "%.0f" : "%.15g",
                                          result_number(row, which))
                                   .text);
    }
    csv_end_row(to);
}

void layout_free(row_layout *layout)
{
    string_list_free(&layout->names);
    free(layout->fields);
    free(layout->sources);
}

results *results_from_buffer(text_buffer *csv, const char *name, error *err)
{
    text_buffer_close(csv);
    results *made = results_read_text(name, csv->text, csv->length, RESULTS_WHOLE, err);
    free(csv->text);
    return made;
}

bool results_write_csv(const results *all, const char *path, csv_style style, error *err)
{
    text_buffer csv;
    csv_writer to = {.out = text_buffer_open(&csv), .style = style};
    row_layout layout = {0};
    layout_add_file(&layout, all);
    layout_print_header(&layout, &to);
    for (size_t i = 0; i < all->count; i++)
        layout_print_row(&layout, &to, &all->rows[i], NULL, 0);
    layout_free(&layout);
    return text_buffer_save(&csv, path, err);
}
