/* Pieces of a log, and the numbers in them. */
#ifndef IMPORT_SPAN_H
#define IMPORT_SPAN_H

#include "base/text.h"

typedef struct {
    const char *at, *end;
} span;

span span_of(const char *text);
bool span_holds(span text, const char *word);
bool span_is(span text, const char *word);
bool span_starts_with(span text, const char *word);
/* Moves the start past the word, if that is what it starts with. */
bool span_skip_prefix(span *text, const char *word);
/* Moves the start past any of these characters. */
void span_skip(span *text, const char *characters);
/* What follows the word's first occurrence. Empty, at the end, if there is none. */
span span_after(span text, const char *word);
/* Moves the start past the word. False if nothing is left. */
bool span_skip_past(span *text, const char *word);
/* What precedes it, or else all. */
span span_before(span text, const char *word);
/* Takes the next word off the text. It is empty at the end. */
span span_take_word(span *text, const char *separators);
/* The same for a loop: false at the end. */
bool span_next_word(span *text, const char *separators, span *word);
/* Whether a shell would join the next line to this one. Blanks may have been added in pasting. */
bool span_ends_in_backslash(span line);
short_text span_text(span text);

enum { MOST_NUMBERS = 8 };

typedef struct {
    int64_t values[MOST_NUMBERS];
    int count;
} number_list;

/* Takes "3", "1, 2," or "[1,2]" off the text's start. Only a list in brackets may be wrapped. One
 * that is not closed gives none, as does a number beyond 32 bits. */
number_list span_take_numbers(span *text);
number_list span_numbers_after(span text, const char *word);

/* Numbers the lines of a text that is read from front to back. Start from {text, 1}. */
typedef struct {
    const char *at;
    size_t line;
} line_counter;

/* "line 7", for a remark. */
short_text line_counter_place(line_counter *counter, const char *at);

#endif
