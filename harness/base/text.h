/* Formatting, and keeping users' text harmless where it is printed. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

/* Like snprintf, but text that does not fit ends in "..." at a character boundary. */
__attribute__((format(printf, 3, 0))) void text_vset(char *buffer, size_t size, const char *format,
                                                     va_list arguments);
__attribute__((format(printf, 3, 4))) void text_set(char *buffer, size_t size, const char *format,
                                                    ...);
__attribute__((format(printf, 3, 4))) void text_append(char *buffer, size_t size,
                                                       const char *format, ...);

/* Returned by value, so that it can stand in the arguments of a printf. */
typedef struct {
    char text[128];
} short_text;

__attribute__((format(printf, 1, 2))) short_text text_short(const char *format, ...);
short_text text_bytes(double bytes);
short_text text_duration(double seconds);
/* With the fewest digits that read back as the same float. */
short_text text_float(float value);
/* ISO 8601. */
short_text text_utc(time_t moment);
short_text text_join(const int64_t *numbers, int count, const char *separator);

/* "" or "s". */
const char *text_plural(int64_t count);

/* The length of the UTF-8 character at `text`, or 0 if the bytes there are not one. */
size_t text_character_length(const char *text);
/* Of a character with that length. */
uint32_t text_code_point(const char *text, size_t length);

/* Control characters and bytes that are not UTF-8 are shown as \xNN. */
void text_print(FILE *out, const char *text);
/* What text_print would print. The caller's to free. */
char *text_escaped(const char *text);
/* The terminal columns that text_print takes. */
int text_width(const char *text);
/* Quoted, where a POSIX shell needs it, to stay one word. */
void text_print_shell_word(FILE *out, const char *word);
/* " NAME VALUE", with the value as such a word. */
void text_print_option(FILE *out, const char *name, const char *value);

bool text_has_suffix(const char *text, const char *suffix);
/* Decimal digits with an optional sign, and nothing else. */
bool text_to_integer(const char *text, int64_t *value);

/* Finds the known word nearest to a mistyped one. Start from {.word = mistyped}. */
typedef struct {
    const char *word;
    const char *nearest;
    size_t distance;
    char known[640];
} suggestion;

void suggestion_consider(suggestion *hint, const char *candidate);

typedef struct {
    char text[704];
} suggestion_text;

/* "did you mean 'x'?" if one is near, else the list of them all. */
suggestion_text suggestion_say(const suggestion *hint);

#endif
