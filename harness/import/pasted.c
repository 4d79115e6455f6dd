#include "import/pasted.h"

#include "base/alloc.h"
#include "base/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* No replacement is longer than its sign. Editors make one dash of two hyphens. */
static const char *const signs[][2] = {
    {"\u00a0", " "}, {"\u2002", " "}, {"\u2003", " "},  {"\u2004", " "},  {"\u2005", " "},
    {"\u2006", " "}, {"\u2007", " "}, {"\u2008", " "},  {"\u2009", " "},  {"\u200a", " "},
    {"\u202f", " "}, {"\u205f", " "}, {"\u3000", " "},  {"\u00ad", ""},   {"\u200b", ""},
    {"\u200c", ""},  {"\u200d", ""},  {"\u200e", ""},   {"\u2060", ""},   {"\ufeff", ""},
    {"\u2018", "'"}, {"\u2019", "'"}, {"\u201c", "\""}, {"\u201d", "\""}, {"\u2010", "-"},
    {"\u2011", "-"}, {"\u2012", "-"}, {"\u2212", "-"},  {"\u2013", "--"}, {"\u2014", "--"},
    {"\uff0c", ","}, {"\uff1a", ":"}, {"\r\r\n", "\n"}, {"\r\n", "\n"},   {"\r", "\n"}};

static size_t colour_length(const char *at)
{
    if (at[0] != '\033' || at[1] != '[')
        return 0;
    size_t length = 2 + strspn(at + 2, DIGITS ";?");
    return length + (isalpha((unsigned char)at[length]) != 0);
}

static void replace_signs(const char *in, char *out)
{
    while (*(in += colour_length(in))) {
        size_t i = *in == '\r' || !isascii(*in) ? 0 : COUNT_OF(signs);
        while (i < COUNT_OF(signs) && strncmp(in, signs[i][0], strlen(signs[i][0])) != 0)
            i++;
        if (i == COUNT_OF(signs)) {
            if (!colour_length(in))
                *out++ = *in++;
            continue;
        }
        in += strlen(signs[i][0]);
        /* A dash before one letter was one hyphen. */
        bool is_short_flag = isalpha((unsigned char)in[0]) && in[1] == ' ';
        out = stpcpy(out, signs[i][1] + (is_short_flag && strcmp(signs[i][1], "--") == 0));
    }
    *out = '\0';
}

static bool has_form(const char *at, const char *form)
{
    for (; *form; form++, at++)
        if (*form == '0' ? !isdigit((unsigned char)*at) : *at != *form)
            return false;
    return true;
}

/* As CI services, containers and loggers write it, with any fraction and zone. */
static size_t timestamp_length(const char *at)
{
    static const char *const forms[] = {"0000-00-00T00:00:00", "0000-00-00 00:00:00", "[00:00:00",
                                        "[0000-00-00T00:00:00", "[0000-00-00 00:00:00"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (has_form(at, forms[i]))
            return strlen(forms[i]) + strspn(at + strlen(forms[i]), DIGITS ".,:+-Z]");
    return 0;
}

/* "[rank0]:" from torchrun, "[1,0]<stdout>:" from mpirun or "0: " from srun. */
static size_t label_length(const char *at)
{
    size_t length = *at == '[' ? strcspn(at, ": \n") : strspn(at, DIGITS);
    return length && at[length] == ':' && (*at == '[' || at[length + 1] == ' ') ? length + 1 : 0;
}

/* A label that differs from the last line's stays, so that no command continues in another rank's
 * line. */
static void blank_prefixes(char *text)
{
    short_text last_label = {""};
    for (char *line = text; *line; line += *line == '\n') {
        char *label = line + strspn(line, "> ");
        label += timestamp_length(label);
        label += strspn(label, " ");
        size_t length = label_length(label);
        short_text found = span_text((span){label, label + length});
        memset(line, ' ',
               (size_t)(label - line) + (strcmp(found.text, last_label.text) ? 0 : length));
        last_label = found;
        line += strcspn(line, "\n");
    }
}

/* PowerShell continues a line with a backtick, and cmd with a caret. */
static void unify_continuations(char *text)
{
    for (char *at = text; (at = strpbrk(at, "`^")); at++)
        if (at > text && at[-1] == ' ' && at[1] == '\n' && at[2 + strspn(at + 2, " \t")] == '-')
            *at = '\\';
}

char *pasted_tidy(const char *text)
{
    char *tidy = alloc_string(text);
    replace_signs(text, tidy);
    blank_prefixes(tidy);
    unify_continuations(tidy);
    return tidy;
}

int64_t pasted_count(span line)
{
    enum { UNIQ_WIDTH = 7 };
    size_t blank = strspn(line.at, " ");
    bool counted = line.end - line.at > UNIQ_WIDTH && blank > 0 && blank < UNIQ_WIDTH &&
                   blank + strspn(line.at + blank, DIGITS) == UNIQ_WIDTH &&
                   line.at[UNIQ_WIDTH] == ' ';
    return counted ? strtol(line.at, NULL, 10) : 1;
}
