/* benchdnn's commands among a terminal's other lines. */
#include "import/benchdnn.h"
#include "import/import.h"
#include "import/span.h"

#include "base/alloc.h"

#include <ctype.h>
#include <stdlib.h>

/* The second stands before the options in benchdnn's own output. Both have one length. */
static const char PROGRAM[] = "benchdnn", REPEAT[] = "__REPRO:";

static const char *find_command(const char *at, const char *start)
{
    for (; (at = strstr(at, start)); at++) {
        const char *after = at + strlen(start);
        size_t gap = strspn(after, " \t");
        if (after[gap] == '\\')
            gap += strspn(after + gap, "\\ \t\r\n");
        if (gap && after[gap] == '-')
            break;
    }
    return at;
}

/* Whether a line starts with an option, or with a shape or a piece of one. */
static bool continues_command(const char *line)
{
    line += strspn(line, " \t");
    return strncmp(line, "--", 2) == 0 ||
           benchdnn_starts_with_shape(line + strspn(line, "0123456789"));
}

/* It ends with its last line, or where the shell or Markdown takes over. */
static size_t command_length(const char *start)
{
    const char *line = start;
    for (const char *at = start;; at++) {
        bool starts_word = at > start && isspace((unsigned char)at[-1]);
        if (!*at || *at == '`' || (*at == ';' && isspace((unsigned char)at[1])) ||
            (starts_word && (strchr("|>&;#", *at) || strncmp(at, "2>", 2) == 0)))
            return (size_t)(at - start);
        if (*at != '\n')
            continue;
        if (!span_ends_in_backslash((span){line, at}) && !continues_command(at + strspn(at, "\n")))
            return (size_t)(at - start);
        line = at + 1;
    }
}

/* The rest becomes blanks, so that errors keep their lines and columns. */
bool import_pasted_benchdnn(const char *path, const char *text, layer_set *layers, error *err)
{
    const char *start = find_command(text, PROGRAM) ? PROGRAM : REPEAT;
    char *commands = alloc_string(text);
    for (char *at = commands; *at; at++)
        *at = *at == '\n' ? '\n' : ' ';
    for (const char *at = text; (at = find_command(at, start));) {
        size_t length = command_length(at);
        memcpy(commands + (at - text), at, length);
        memcpy(commands + (at - text), PROGRAM, sizeof PROGRAM - 1);
        at += length;
    }
    bool ok = import_benchdnn(path, commands, layers, err);
    free(commands);
    return ok;
}

bool looks_like_pasted_benchdnn(const char *text)
{
    return find_command(text, PROGRAM) || find_command(text, REPEAT);
}
