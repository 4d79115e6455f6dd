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

static void skip(span *text, const char *characters)
{
    while (text->at < text->end && strchr(characters, *text->at))
        text->at++;
}

span span_take_word(span *text, const char *separators)
{
    skip(text, separators);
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

short_text span_text(span text)
{
    return text_short("%.*s", (int)(text.end - text.at), text.at);
}

number_list span_take_numbers(span *text)
{
    number_list list = {0};
    skip(text, " \t\r\n,([=\xc2\xa0");
    while (text->at < text->end && list.count < MOST_NUMBERS &&
           isdigit((unsigned char)text->at[*text->at == '-'])) {
        char *end;
        int64_t value = strtoll(text->at, &end, 10);
        if (value > INT32_MAX || value < INT32_MIN || end > text->end)
            return (number_list){0};
        list.values[list.count++] = value;
        text->at = end;
        skip(text, " ,\xc2\xa0");
    }
    skip(text, ")]");
    return list;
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
