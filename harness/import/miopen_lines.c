/* Where MIOpenDriver's commands start and end, in text that was wrapped, or that several processes
 * wrote at once. */
#include "import/miopen.h"

#include <ctype.h>

static const char DRIVER[] = "MIOpenDriver";

static bool starts_with_flag(span text)
{
    short_text word = miopen_next_word(&text);
    return *word.text == '-' && (miopen_knows_flag(word.text) ||
                                 isalpha((unsigned char)word.text[1 + (word.text[1] == '-')]));
}

/* People list commands without the driver, and other drivers take the same ones. */
static const char *find_bare_operation(span text)
{
    for (const char *at = text.at; (at = memmem(at, (size_t)(text.end - at), "conv", 4)); at++) {
        span rest = {at, text.end};
        bool starts_word = at == text.at || isspace((unsigned char)at[-1]) || strchr(":`", at[-1]);
        bool is_mode = (at - text.at >= 3 && strncmp(at - 3, "-m", 2) == 0) ||
                       (at - text.at >= 7 && strncmp(at - 7, "--mode", 6) == 0);
        if (starts_word && !is_mode && miopen_type_of(miopen_next_word(&rest).text) &&
            starts_with_flag(rest) && miopen_has_loose_flags(rest))
            return at;
    }
    return NULL;
}

span miopen_find_driver(span text)
{
    const char *found = memmem(text.at, (size_t)(text.end - text.at), DRIVER, strlen(DRIVER));
    if (found)
        return (span){found, found + strlen(DRIVER)};
    return (span){text.end, text.end};
}

span miopen_find_first_command(span line)
{
    span driver = miopen_find_driver(line);
    const char *bare = driver.at == line.end ? find_bare_operation(line) : NULL;
    return bare ? (span){bare, bare} : driver;
}

static bool has_command(span line)
{
    return miopen_find_first_command(line).at < line.end;
}

bool miopen_has_loose_flags(span text)
{
    /* Launchers such as srun have a -n and a -c too. */
    enum { ENOUGH_TO_TELL = 3 };
    int count = 0;
    bool first = true;
    for (; text.at < text.end; first = false) {
        /* A logger's prefix may have the signs that end a command. */
        short_text word = miopen_next_word(&text);
        text.at += !*word.text && text.at < text.end;
        bool has_number =
            miopen_knows_flag(word.text) &&
            isdigit((unsigned char)*miopen_next_word(&(span){text.at, text.end}).text);
        if (has_number && (first || strcmp(word.text, "-F") == 0 || ++count == ENOUGH_TO_TELL))
            return true;
    }
    return false;
}

/* With the lines that a backslash joins to it. */
static span take_shell_line(const char **at, size_t *line)
{
    span whole = {*at, *at};
    for (bool continued = true; continued; ++*line) {
        whole.end = *at + strcspn(*at, "\n");
        continued = span_ends_in_backslash((span){*at, whole.end}) && *whole.end;
        *at = whole.end + (*whole.end == '\n');
    }
    return whole;
}

/* Whether `next` is the rest of the one command in `line`, as a mail or a terminal wraps it. */
static bool continues(span line, span next)
{
    span rest = {miopen_find_first_command(line).end, line.end};
    if (!has_command(line) || span_holds(rest, DRIVER) || span_holds(next, DRIVER))
        return false;
    short_text first = miopen_next_word(&(span){next.at, next.end}), last = {""}, before = {""};
    for (short_text word; *(word = miopen_next_word(&rest)).text; before = last, last = word)
        if (*word.text == '-' && strcmp(word.text, first.text) == 0)
            return false;
    if (rest.at < rest.end)
        return false;
    if (*last.text == '-' && !isdigit((unsigned char)last.text[1]))
        return *first.text && *first.text != '-';
    /* Other words after the last value are another process's. */
    return starts_with_flag(next) && (*before.text == '-' || miopen_type_of(last.text));
}

miopen_line miopen_next_line(const char **at, size_t *line)
{
    miopen_line found = {.number = *line};
    found.text = take_shell_line(at, line);
    while (**at) {
        const char *after = *at;
        size_t line_after = *line;
        span next = take_shell_line(&after, &line_after);
        /* Some mail and chat programs put an empty line after each. */
        if (next.at + strspn(next.at, " \t") == next.end && *after)
            next = take_shell_line(&after, &line_after);
        if (!continues(found.text, next)) {
            found.before_loose_flags = !has_command(next) && miopen_has_loose_flags(next);
            break;
        }
        found.text.end = next.end;
        *at = after;
        *line = line_after;
    }
    return found;
}
