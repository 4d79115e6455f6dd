#include "base/csv_writer.h"

#include "base/text.h"

#include <string.h>

static void begin_cell(csv_writer *to)
{
    if (to->row_begun)
        fputc(to->style == CSV_EXCEL_SEMICOLON ? ';' : ',', to->out);
    to->row_begun = true;
}

void csv_begin_file(csv_writer *to)
{
    if (to->style != CSV_PLAIN)
        fputs("\xef\xbb\xbf", to->out);
}

bool csv_needs_apostrophe(const char *text)
{
    char first_visible = text[strspn(text, " ")];
    return *text == '\'' || (first_visible && strchr("=+-@\t\r\n", first_visible));
}

void csv_put_text(csv_writer *to, const char *text)
{
    begin_cell(to);
    if (!text)
        return;
    /* Readers trim a cell that has no quotes. */
    bool quoted = strpbrk(text, ",;\"\t\r\n") || *text == ' ' || text_has_suffix(text, " ");
    if (quoted)
        fputc('"', to->out);
    if (csv_needs_apostrophe(text))
        fputc('\'', to->out);
    for (size_t length; *text; text += length ? length : 1) {
        length = text_character_length(text);
        if (*text == '"')
            fputc('"', to->out);
        if (length)
            fwrite(text, 1, length, to->out);
        else
            fputs("\xef\xbf\xbd", to->out);
    }
    if (quoted)
        fputc('"', to->out);
}

void csv_put_digits(csv_writer *to, const char *digits)
{
    begin_cell(to);
    for (; *digits; digits++)
        fputc(*digits == '.' && to->style == CSV_EXCEL_SEMICOLON ? ',' : *digits, to->out);
}

void csv_end_row(csv_writer *to)
{
    fputs("\r\n", to->out);
    to->row_begun = false;
}
