/* The first pass finds syntax errors and checks the limits, before any memory goes to a tree. */
#include "config/syntax.h"

#include "base/encoding.h"
#include "base/files.h"
#include "base/numbers.h"

#include <errno.h>
#include <stdlib.h>

enum { LARGEST_FILE = 64 * MIB, DEEPEST_NESTING = 64 };

bool syntax_locate(const reader *in, yaml_mark_t mark)
{
    error_locate(in->err, in->file, mark.line + 1, mark.column + 1);
    return false;
}

/* Names the stray characters that pasting leaves on a line, since libyaml's message does not. */
static const char *advice_for_line(const char *at, size_t line)
{
    static const char *const signs[][2] = {
        {"\xc2\xa0", " (the line has a no-break space; use a plain one)"},
        {"\xef\xbb\xbf", " (the line has a byte-order mark, as from joining files)"},
        {"\xef\xbc\x9a", " (the line has a full-width colon; use a plain one)"},
        {"\xe3\x80\x80", " (the line has a full-width space; use a plain one)"},
        {"```", " (remove the Markdown fence)"},
        {"<<<<<<<", " (the file has an unresolved merge conflict)"},
        {"// ", " (comments start with #)"},
    };
    for (; line > 0 && strchr(at, '\n'); line--)
        at = strchr(at, '\n') + 1;
    size_t length = strcspn(at, "\n");
    if (memchr(at, '\t', strspn(at, " \t-")))
        return " (YAML is indented with spaces, not tabs)";
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (memmem(at, length, signs[i][0], strlen(signs[i][0])))
            return signs[i][1];
    return "";
}

static bool syntax_error(const reader *in, const char *text, const yaml_parser_t *parser)
{
    yaml_mark_t mark = parser->problem_mark;
    const char *advice = " (a config must be text in UTF-8)";
    if (parser->error == YAML_READER_ERROR) {
        /* For a fault in the encoding libyaml gives only the offset. */
        mark = (yaml_mark_t){0};
        for (size_t i = 0; i < parser->problem_offset && text[i]; i++) {
            mark.line += text[i] == '\n';
            mark.column = text[i] == '\n' ? 0 : mark.column + 1;
        }
    } else {
        /* The fault may show only on the next line, or far below where its context began. */
        size_t lines[] = {mark.line, parser->context ? parser->context_mark.line : mark.line,
                          mark.line - (mark.line > 0)};
        advice = "";
        for (size_t i = 0; i < COUNT_OF(lines) && !*advice; i++)
            advice = advice_for_line(text, lines[i]);
    }
    short_text context = {""};
    if (parser->context)
        context = text_short(" %s from line %zu", parser->context, parser->context_mark.line + 1);
    error_set(in->err, "%s%s%s", parser->problem ? parser->problem : "out of memory", context.text,
              advice);
    return syntax_locate(in, mark);
}

/* libyaml takes time quadratic in the depth, so this stops at the limit. */
static bool check(const reader *in, const char *text, yaml_parser_t *parser)
{
    for (int depth = 0, values = 0;;) {
        yaml_event_t event;
        errno = 0;
        if (!yaml_parser_parse(parser, &event)) {
            alloc_check_errno();
            return syntax_error(in, text, parser);
        }
        yaml_event_type_t type = event.type;
        yaml_mark_t mark = event.start_mark;
        yaml_event_delete(&event);
        bool opens = type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth += opens - (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT);
        values += opens || type == YAML_SCALAR_EVENT || type == YAML_ALIAS_EVENT;
        if (type == YAML_STREAM_END_EVENT)
            return true;
        if (depth > DEEPEST_NESTING)
            error_set(in->err, "nested more than %d deep, which is the limit", DEEPEST_NESTING);
        else if (values > SYNTAX_MOST_VALUES)
            error_set(in->err, "there are more than %d values, which is the limit",
                      SYNTAX_MOST_VALUES);
        else
            continue;
        return syntax_locate(in, mark);
    }
}

static bool read_surrogate(const char *at, unsigned long first, unsigned long *bits)
{
    if (strncmp(at, "\\u", 2) != 0 || strspn(at + 2, "0123456789abcdefABCDEF") < 4)
        return false;
    *bits = strtoul(text_short("%.4s", at + 2).text, NULL, 16) - first;
    return *bits < 0x400;
}

/* JSON escapes a character beyond U+FFFF as two halves, which libyaml refuses. NULL if not JSON. */
static char *join_surrogates(const char *text)
{
    if (!strchr("{[", text[strspn(text, " \t\r\n")]) || !strstr(text, "\\u"))
        return NULL;
    char *joined = alloc_string(text), *out = joined;
    while (*text) {
        unsigned long high, low;
        if (read_surrogate(text, 0xd800, &high) && read_surrogate(text + 6, 0xdc00, &low)) {
            out += sprintf(out, "\\U%08lx", 0x10000 + (high << 10) + low);
            text += 12;
            continue;
        }
        if (*text == '\\' && text[1])
            *out++ = *text++;
        *out++ = *text++;
    }
    *out = '\0';
    return joined;
}

static void start(yaml_parser_t *parser, const char *text)
{
    if (!yaml_parser_initialize(parser))
        alloc_checked(NULL);
    yaml_parser_set_input_string(parser, (const unsigned char *)text, strlen(text));
}

static bool is_valid(const reader *in, const char *text)
{
    yaml_parser_t parser;
    start(&parser, text);
    bool valid = check(in, text, &parser);
    yaml_parser_delete(&parser);
    return valid;
}

const node *syntax_parse(const reader *in, const char *text, node_pool *pool)
{
    char *joined = join_surrogates(text);
    text = joined ? joined : text;
    bool valid = is_valid(in, text);
    char *mended = valid ? NULL : syntax_lists_as_tuples(text);
    if (mended)
        valid = is_valid(in, text = mended);

    const node *documents = NULL;
    if (valid) {
        yaml_parser_t parser;
        start(&parser, text);
        documents = syntax_build(in, &parser, pool);
        yaml_parser_delete(&parser);
    }
    free(mended);
    free(joined);
    return documents;
}

const node *syntax_read_file(const reader *in, node_pool *pool)
{
    size_t length;
    char *bytes = file_read(in->file, LARGEST_FILE, &length, in->err);
    char *text = bytes ? encoding_to_utf8(in->file, bytes, length, NULL, in->err) : NULL;
    free(bytes);
    const node *documents = text ? syntax_parse(in, text, pool) : NULL;
    free(text);
    return documents;
}
