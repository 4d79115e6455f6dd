/* The rows as JSON lines, for programs: the CSV's columns, with numbers as numbers. */
#include "render/summaries.h"

#include "base/file_write.h"

#include <math.h>

static void print_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (size_t length; *text; text += length ? length : 1) {
        length = text_character_length(text);
        if (!length || (unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            fprintf(out, "\\u%04x", length ? (unsigned)*text : 0xfffd);
        else
            fwrite(text, 1, length, out);
    }
    fputc('"', out);
}

static void print_cell(FILE *out, const result_row *row, column_id which)
{
    short_text digits;
    const char *text = row_spell(row, which, &digits);
    /* A row holds its seed as text, so that no digit is lost. */
    if (column_at(which).kind == CELL_TEXT && which != COLUMN_SEED)
        print_string(out, text);
    else if (column_at(which).kind == CELL_FRACTION && isinf(row_number(row, which)))
        fputs("1e999", out); /* JSON has no word for it */
    else
        fputs(*text ? text : "null", out);
}

bool json_rows_write(const results *all, const char *path, error *err)
{
    text_buffer lines;
    FILE *out = text_buffer_open(&lines);
    for (const result_row *row = all->rows; row < all->rows + all->count; row++) {
        for (size_t i = 0; i < all->columns.count; i++) {
            fprintf(out, "%s\"%s\":", i ? "," : "{", all->columns.items[i].name);
            print_cell(out, row, all->columns.items[i].which);
        }
        fputs("}\n", out);
    }
    return file_write_buffer(path, &lines, err);
}
