#include "base/encoding.h"

#include "base/alloc.h"
#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *bytes;
    size_t length;
    const char *encoding;
} byte_order_mark;

/* The last matches anything. */
static const byte_order_mark marks[] = {
    {"\xff\xfe\0\0", 4, "UTF-32LE"}, {"\0\0\xfe\xff", 4, "UTF-32BE"}, {"\xff\xfe", 2, "UTF-16LE"},
    {"\xfe\xff", 2, "UTF-16BE"},     {"\xef\xbb\xbf", 3, "UTF-8"},    {"", 0, "UTF-8"},
};

static size_t last_line(const char *text)
{
    size_t line = 1;
    for (; *text; text++)
        line += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return line;
}

char *encoding_to_utf8(const char *name, const char *bytes, size_t length, bool *cut_off,
                       error *err)
{
    const byte_order_mark *mark = marks;
    while (mark->length > length || memcmp(bytes, mark->bytes, mark->length) != 0)
        mark++;
    bool narrow = strcmp(mark->encoding, "UTF-8") == 0;
    size_t left = length - mark->length, room = narrow ? length : 2 * length;
    char *in = (char *)bytes + mark->length, *text = alloc_zeroed(room + 1, 1), *out = text;
    iconv_t converter = iconv_open("UTF-8", mark->encoding);
    if ((intptr_t)converter == -1) {
        alloc_check_errno();
        error_set(err, "%s: iconv cannot decode %s here, or lacks the memory; save it as UTF-8",
                  name, mark->encoding);
        err->not_done = true;
        free(text);
        return NULL;
    }
    int failure = iconv(converter, &in, &left, &out, &room) == (size_t)-1 ? errno : 0;
    iconv_close(converter);
    if (cut_off)
        *cut_off = failure == EINVAL;

    if (text + strlen(text) < out || (failure && narrow && memchr(bytes, '\0', length)))
        error_set(
            err,
            "%s is not text: it holds NUL bytes, as workbooks, archives, damaged files and UTF-16 "
            "without a byte-order mark do; unpack it, or save it as UTF-8 text",
            name);
    else if (failure && (failure != EINVAL || !cut_off))
        error_set(err, "%s: line %zu is not valid %s%s; save the file as UTF-8%s", name,
                  last_line(text), mark->encoding, narrow ? ", but perhaps Windows-1252" : "",
                  text_has_suffix(name, ".csv") ? " (in Excel, \"CSV UTF-8\")" : "");
    else
        return text;
    free(text);
    return NULL;
}
