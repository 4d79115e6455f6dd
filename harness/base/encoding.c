#include "base/encoding.h"

#include "base/alloc.h"
#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *start;
    size_t length;
    const char *meaning;
} signature;

#define SIGNATURE(start, meaning)                                                                  \
    {                                                                                              \
        start, sizeof(start) - 1, meaning                                                          \
    }

/* The last of each table matches anything. */
static const signature marks[] = {
    SIGNATURE("\xff\xfe\0\0", "UTF-32LE"), SIGNATURE("\0\0\xfe\xff", "UTF-32BE"),
    SIGNATURE("\xff\xfe", "UTF-16LE"),     SIGNATURE("\xfe\xff", "UTF-16BE"),
    SIGNATURE("\xef\xbb\xbf", "UTF-8"),    SIGNATURE("", "UTF-8"),
};
static const signature containers[] = {
    SIGNATURE("PK\3\4", "a workbook or a zip archive; save it as CSV, or unpack it"),
    SIGNATURE("\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"),
    SIGNATURE("\x1f\x8b", "compressed with gzip; unpack it"),
    SIGNATURE("", NULL),
};

static const signature *match(const signature *table, const char *bytes, size_t length)
{
    while (table->length > length || memcmp(bytes, table->start, table->length) != 0)
        table++;
    return table;
}

static size_t last_line(const char *text)
{
    size_t line = 1;
    for (; *text; text++)
        line += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return line;
}

/* Converts as far as the bytes are valid, and returns iconv's errno, or 0. */
static int convert(const char *from, const char *bytes, size_t length, char *text, size_t room,
                   size_t *written)
{
    iconv_t converter = iconv_open("UTF-8", from);
    if ((intptr_t)converter == -1)
        return ENOSYS;
    char *in = (char *)bytes, *out = text;
    int failure = iconv(converter, &in, &length, &out, &room) == (size_t)-1 ? errno : 0;
    iconv_close(converter);
    *written = (size_t)(out - text);
    return failure;
}

char *encoding_to_utf8(const char *name, const char *bytes, size_t length, bool *cut_off,
                       error *err)
{
    const char *container = match(containers, bytes, length)->meaning;
    if (container) {
        error_set(err, "%s is not text: it is %s", name, container);
        return NULL;
    }
    const signature *mark = match(marks, bytes, length);
    bool narrow = strcmp(mark->meaning, "UTF-8") == 0;
    size_t room = narrow ? length : 2 * length, written = 0;
    char *text = alloc_zeroed(room + 1, 1);
    int failure =
        convert(mark->meaning, bytes + mark->length, length - mark->length, text, room, &written);
    if (cut_off)
        *cut_off = failure == EINVAL;

    if (strlen(text) < written || (failure && narrow && memchr(bytes, '\0', length)))
        error_set(err,
                  "%s is not text: it holds NUL bytes, as binary files, damaged files and UTF-16 "
                  "without a byte-order mark do",
                  name);
    else if (failure == ENOSYS)
        error_set(err, "%s is %s, which this system cannot convert; save it as UTF-8", name,
                  mark->meaning);
    else if (failure && (failure != EINVAL || !cut_off))
        error_set(err, "%s: line %zu is not valid %s%s; save the file as UTF-8%s", name,
                  last_line(text), mark->meaning, narrow ? ", but perhaps Windows-1252" : "",
                  text_has_suffix(name, ".csv") ? " (in Excel, \"CSV UTF-8\")" : "");
    else
        return text;
    free(text);
    return NULL;
}
