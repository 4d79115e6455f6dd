#include "render/json_cells.h"

#include <math.h>

void json_print_string(FILE *out, const char *text)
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

void json_print_cell(FILE *out, const result_row *row, column_id which)
{
    short_text digits;
    const char *text = row_spell(row, which, &digits);
    /* A row holds its seed as text, so that no digit is lost. */
    if (column_at(which).kind == CELL_TEXT && which != COLUMN_SEED)
        json_print_string(out, text);
    else if (column_at(which).kind == CELL_FRACTION && isinf(row_number(row, which)))
        fputs("1e999", out); /* JSON has no word for it */
    else
        fputs(*text ? text : "null", out);
}
