#include "import/span.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

span span_of(const char *text)
{
    return (span){text, text + strlen(text)};
}

static const char *find(span text, const char *word)
{
    return memmem(text.at, (size_t)(text.end - text.at), word, strlen(word));
}

bool span_holds(span text, const char *word)
{
    return find(text, word) != NULL;
}

bool span_starts_with(span text, const char *word)
{
    size_t length = strlen(word);
    return (size_t)(text.end - text.at) >= length && memcmp(text.at, word, length) == 0;
}

bool span_skip_prefix(span *text, const char *word)
{
    bool starts = span_starts_with(*text, word);
    text->at += starts ? strlen(word) : 0;
    return starts;
}

bool span_is(span text, const char *word)
{
    return span_skip_prefix(&text, word) && text.at == text.end;
}

span span_after(span text, const char *word)
{
    const char *found = find(text, word);
    return (span){found ? found + strlen(word) : text.end, text.end};
}

bool span_skip_past(span *text, const char *word)
{
    *text = span_after(*text, word);
    return text->at < text->end;
}

span span_before(span text, const char *word)
{
    const char *found = find(text, word);
    return (span){text.at, found ? found : text.end};
}

void span_skip(span *text, const char *characters)
{
    while (text->at < text->end && strchr(characters, *text->at))
        text->at++;
}

span span_take_word(span *text, const char *separators)
{
    span_skip(text, separators);
    const char *start = text->at;
    while (text->at < text->end && !strchr(separators, *text->at))
        text->at++;
    return (span){start, text->at};
}

bool span_next_word(span *text, const char *separators, span *word)
{
    *word = span_take_word(text, separators);
    return word->at < word->end;
}

bool span_ends_in_backslash(span line)
{
    while (line.end > line.at && isblank((unsigned char)line.end[-1]))
        line.end--;
    return line.end > line.at && line.end[-1] == '\\';
}

short_text span_text(span text)
{
    return text_short("%.*s", (int)(text.end - text.at), text.at);
}

number_list span_take_numbers(span *text)
{
    number_list list = {0};
    span_skip(text, " \t\n,=");
    bool bracketed = text->at < text->end && strchr("([", *text->at);
    span_skip(text, " \t\n,([");
    while (text->at < text->end && list.count < MOST_NUMBERS &&
           isdigit((unsigned char)text->at[*text->at == '-'])) {
        char *end;
        int64_t value = strtoll(text->at, &end, 10);
        if (value > INT32_MAX || value < INT32_MIN || end > text->end)
            return (number_list){0};
        list.values[list.count++] = value;
        text->at = end;
        span_skip(text, " \t");
        if (!span_skip_prefix(text, ","))
            break;
        span_skip(text, bracketed ? " \t\n" : " \t");
    }
    span_skip(text, bracketed ? " \t\n" : "");
    bool closed = !bracketed || span_skip_prefix(text, ")") || span_skip_prefix(text, "]");
    return closed ? list : (number_list){0};
}

number_list span_numbers_after(span text, const char *word)
{
    text = span_after(text, word);
    return span_take_numbers(&text);
}

short_text line_counter_place(line_counter *counter, const char *at)
{
    for (; counter->at < at; counter->at++)
        counter->line += *counter->at == '\n';
    return text_short("line %zu", counter->line);
}
