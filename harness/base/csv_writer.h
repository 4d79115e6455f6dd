/* Writes CSV cell by cell, so that a spreadsheet shows text as text and numbers as numbers. */
#ifndef BASE_CSV_WRITER_H
#define BASE_CSV_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Both Excel styles start with a byte-order mark. The second has decimal commas. */
typedef enum { CSV_PLAIN, CSV_EXCEL, CSV_EXCEL_SEMICOLON } csv_style;

/* Start from {.out = file, .style = style}. */
typedef struct {
    FILE *out;
    csv_style style;
    bool row_begun;
} csv_writer;

/* Comes before the header. */
void csv_begin_file(csv_writer *to);

/* NULL is an empty cell. Bytes that are not UTF-8 become U+FFFD. */
void csv_put_text(csv_writer *to, const char *text);
/* A number that printf has already spelled. */
void csv_put_digits(csv_writer *to, const char *digits);
void csv_end_row(csv_writer *to);

/* Whether the text is written after an apostrophe, which readers remove. */
bool csv_needs_apostrophe(const char *text);

#endif
