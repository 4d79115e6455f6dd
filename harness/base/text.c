#include "base/text.h"

#include "base/alloc.h"
#include "base/text_buffer.h"

#include "base/numbers.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

void text_vset(char *buffer, size_t size, const char *format, va_list arguments)
{
    int length = vsnprintf(buffer, size, format, arguments);
    if (length < 0 || (size_t)length < size)
        return;
    size_t end = size < sizeof "..." ? 0 : size - sizeof "...";
    while (end > 0 && (buffer[end] & 0xc0) == 0x80)
        end--;
    for (int dots = 0; dots < 3 && end + 1 < size; dots++)
        buffer[end++] = '.';
    buffer[end] = '\0';
}

void text_set(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vset(buffer, size, format, arguments);
    va_end(arguments);
}

void text_append(char *buffer, size_t size, const char *format, ...)
{
    size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    text_vset(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

short_text text_short(const char *format, ...)
{
    short_text result;
    va_list arguments;
    va_start(arguments, format);
    text_vset(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

short_text text_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    for (; bytes >= 1024 && unit < 6; unit++)
        bytes /= 1024;
    return text_short("%.*f %s", unit > 0, bytes, units[unit]);
}

short_text text_duration(double seconds)
{
    double scaled = seconds >= 1 ? seconds : seconds >= 1e-3 ? seconds * 1e3 : seconds * 1e6;
    const char *unit = seconds >= 1 ? "s" : seconds >= 1e-3 ? "ms" : "us";
    return text_short("%.*f %s", scaled >= 100 ? 0 : scaled >= 10 ? 1 : 2, scaled, unit);
}

short_text text_utc(time_t moment)
{
    short_text result;
    struct tm utc;
    strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&moment, &utc));
    return result;
}

short_text text_float(float value)
{
    short_text text = text_short("%g", value);
    for (int digits = 7; digits <= 9 && strtof(text.text, NULL) != value; digits++)
        text = text_short("%.*g", digits, value);
    return text;
}

short_text text_join(const int64_t *numbers, int count, const char *separator)
{
    short_text joined = {""};
    for (int i = 0; i < count; i++)
        text_append(joined.text, sizeof joined.text, "%s%" PRId64, i ? separator : "", numbers[i]);
    return joined;
}

const char *text_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

/* Not mbrtowc: without its locale, as when memory is short, that calls every character invalid. */
size_t text_character_length(const char *text)
{
    static const uint32_t least[] = {[2] = 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)*text;
    size_t length = lead < 0x80                  ? 1
                    : lead < 0xc0 || lead > 0xf4 ? 0
                                                 : 2 + (lead >= 0xe0) + (lead >= 0xf0);
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    uint32_t point = length ? text_code_point(text, length) : 0;
    return point >= least[length] && point <= 0x10ffff && (point < 0xd800 || point > 0xdfff)
               ? length
               : 0;
}

uint32_t text_code_point(const char *text, size_t length)
{
    uint32_t point = (unsigned char)*text & (length == 1 ? 0x7f : 0x7f >> length);
    for (size_t i = 1; i < length; i++)
        point = point << 6 | (text[i] & 0x3f);
    return point;
}

/* In terminal columns, whatever the user's locale. Negative for a control character. */
static int character_width(uint32_t point)
{
    static locale_t utf8;
    if (point < 0xa0)
        return point < 0x80 && isprint((int)point) ? 1 : -1;
    if (!utf8 && !(utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0)))
        return 1;
    locale_t before = uselocale(utf8);
    int width = wcwidth((wchar_t)point);
    uselocale(before);
    return width;
}

static int print_escaped(FILE *out, const char *text)
{
    int columns = 0;
    while (*text) {
        size_t length = text_character_length(text);
        int width = length ? character_width(text_code_point(text, length)) : -1;
        if (out && width < 0)
            fprintf(out, "\\x%02x", (unsigned char)*text);
        else if (out)
            fwrite(text, 1, length, out);
        columns += width < 0 ? 4 : width;
        text += width < 0 ? 1 : length;
    }
    return columns;
}

void text_print(FILE *out, const char *text)
{
    print_escaped(out, text);
}

char *text_escaped(const char *text)
{
    text_buffer escaped;
    text_print(text_buffer_open(&escaped), text);
    return text_buffer_close(&escaped);
}

int text_width(const char *text)
{
    return print_escaped(NULL, text);
}

void text_print_shell_word(FILE *out, const char *word)
{
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("_-+./:,=@%", *at));
    if (plain) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    }
    fputc('\'', out);
}

void text_print_option(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s ", name);
    text_print_shell_word(out, value);
}

bool text_has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool text_to_integer(const char *text, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && *end == '\0' && errno == 0 && !isspace((unsigned char)*text);
}

enum { LONGEST_COMPARED = 64 };

static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LONGEST_COMPARED), b_length = strnlen(b, LONGEST_COMPARED);
    int64_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = (int64_t)j;
    for (size_t i = 0; i < a_length; i++) {
        int64_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
            int64_t replaced = diagonal + differ;
            diagonal = row[j + 1];
            row[j + 1] = min64(replaced, min64(row[j], row[j + 1]) + 1);
        }
    }
    return (size_t)row[b_length];
}

void suggestion_consider(suggestion *hint, const char *candidate)
{
    size_t distance = edit_distance(hint->word, candidate);
    /* "padding" is nearer to "pad" than its four extra letters say. */
    if (distance > 2 && strlen(hint->word) > 2 &&
        (strcasestr(hint->word, candidate) || strcasestr(candidate, hint->word)))
        distance = 2;
    if (!hint->nearest || distance < hint->distance) {
        hint->nearest = candidate;
        hint->distance = distance;
    }
    text_append(hint->known, sizeof hint->known, "%s%s", hint->known[0] ? ", " : "", candidate);
}

suggestion_text suggestion_say(const suggestion *hint)
{
    suggestion_text said;
    if (hint->nearest && hint->distance <= 2 && hint->distance < strlen(hint->word))
        text_set(said.text, sizeof said.text, "did you mean '%s'?", hint->nearest);
    else
        text_set(said.text, sizeof said.text, "the choices are %s", hint->known);
    return said;
}
