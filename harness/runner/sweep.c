#include "runner/sweep.h"

#include "base/text.h"
#include "base/text_buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A pair of braces. `open` is NULL if there is none. */
typedef struct {
    const char *open, *close;
} braces;

static const char *options_of(const char *spec)
{
    return spec + strcspn(spec, ":");
}

/* The next pair that may be a list. */
static braces find_braces(const char *text)
{
    const char *open = NULL;
    for (int depth = 0; *text; text++) {
        if (*text == '{' && depth++ == 0)
            open = text;
        else if (*text == '}' && depth && --depth == 0 &&
                 open + 1 + strcspn(open + 1, "{}\"':") == text)
            return (braces){open, text};
    }
    return (braces){0};
}

static bool read_range(braces found, int64_t *first, int64_t *last)
{
    short_text inside = text_short("%.*s", (int)(found.close - found.open - 1), found.open + 1);
    char *dots = strstr(inside.text, "..");
    if (dots)
        *dots = '\0';
    return dots && text_to_integer(inside.text, first) && text_to_integer(dots + 2, last);
}

static bool has_several(braces found)
{
    return memchr(found.open, ',', (size_t)(found.close - found.open)) ||
           read_range(found, &(int64_t){0}, &(int64_t){0});
}

static bool is_escaped(braces found)
{
    return found.open[-1] == '\\';
}

bool sweep_has_lists(const char *spec)
{
    for (braces each = find_braces(options_of(spec)); each.open; each = find_braces(each.close))
        if (has_several(each) && !is_escaped(each))
            return true;
    return false;
}

static bool add_value(const char *start, const char *end, string_list *values)
{
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ')
        end--;
    string_list_take(values, alloc_format("%.*s", (int)(end - start), start));
    return end > start;
}

/* A comma in brackets belongs to its value, as in {(4,8),(8,8)}. */
static bool read_values(braces found, string_list *values, error *err)
{
    int length = (int)(found.close - found.open + 1), depth = 0;
    int64_t first, last;
    if (read_range(found, &first, &last)) {
        if (first > last || (double)last - (double)first >= MOST_COMBINATIONS)
            return error_fail(err, "%.*s must count upwards, through %d values at most", length,
                              found.open, MOST_COMBINATIONS);
        for (int64_t step = 0; step <= last - first; step++)
            string_list_take(values, alloc_format("%" PRId64, first + step));
        return true;
    }
    const char *start = found.open + 1;
    for (const char *at = start; at <= found.close; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (at < found.close && (*at != ',' || depth > 0))
            continue;
        if (!add_value(start, at, values))
            return error_fail(err, "%.*s has an empty value", length, found.open);
        start = at + 1;
    }
    return true;
}

/* Each label, with `text` and each value after it. Past the limit they are only counted. */
static void extend(string_list *labels, const char *text, int length, const string_list *values)
{
    string_list longer = {0};
    for (size_t i = 0; i < labels->count; i++)
        for (size_t j = 0; j < values->count && longer.count < MOST_COMBINATIONS; j++)
            string_list_take(&longer, alloc_format("%s%.*s%s", labels->items[i], length, text,
                                                   values->items[j]));
    string_list_free(labels);
    *labels = longer;
}

bool sweep_expand(const char *spec, string_list *labels, error *err)
{
    bool has_lists = sweep_has_lists(spec), ok = true;
    string_list made = {0};
    string_list_add(&made, "");
    double combinations = 1;
    const char *rest = spec;
    for (braces each = find_braces(options_of(spec)); ok && each.open;
         each = find_braces(each.close)) {
        if (!has_lists && !has_several(each))
            continue;
        string_list values = {0};
        if (is_escaped(each))
            string_list_take(&values,
                             alloc_format("%.*s", (int)(each.close + 1 - each.open), each.open));
        else
            ok = read_values(each, &values, err);
        extend(&made, rest, (int)(each.open - rest) - is_escaped(each), &values);
        combinations *= (double)values.count;
        rest = each.close + 1;
        string_list_free(&values);
    }
    if (ok && combinations > MOST_COMBINATIONS)
        ok = error_fail(err,
                        "the lists make %.0f combinations, and the limit is %d; tune a few "
                        "options at a time",
                        combinations, MOST_COMBINATIONS);
    for (size_t i = 0; ok && i < made.count; i++)
        string_list_take(labels, alloc_format("%s%s", made.items[i], rest));
    string_list_free(&made);
    return ok;
}

char *sweep_escape(const char *label)
{
    text_buffer spec;
    FILE *out = text_buffer_open(&spec);
    for (braces each = find_braces(options_of(label)); each.open; each = find_braces(each.close)) {
        fprintf(out, "%.*s%s", (int)(each.open - label), label, has_several(each) ? "\\" : "");
        label = each.open;
    }
    fputs(label, out);
    return text_buffer_close(&spec);
}

bool sweep_looks_mistyped(const char *spec)
{
    const char *options = options_of(spec);
    bool has_lists = sweep_has_lists(spec);
    for (braces each = find_braces(options); has_lists && each.open; each = find_braces(options)) {
        if (options + strcspn(options, "{}") < each.open)
            break;
        options = each.close + 1;
    }
    return strpbrk(options, "{}") && !strpbrk(options, "\"'\\");
}
