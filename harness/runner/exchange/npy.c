#include "runner/exchange/npy.h"

#include "base/numbers.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof MAGIC - 1, ALIGNMENT = 64 };

/* Reads the header, which is a Python dictionary. */
typedef struct {
    const unsigned char *at, *end;
} scanner;

static bool accept(scanner *in, const char *token)
{
    while (in->at < in->end && isspace(*in->at))
        in->at++;
    size_t length = strlen(token);
    bool found = (size_t)(in->end - in->at) >= length && memcmp(in->at, token, length) == 0;
    in->at += found ? length : 0;
    return found;
}

static bool read_string(scanner *in, short_text *value)
{
    if (!accept(in, "'") && !accept(in, "\""))
        return false;
    const unsigned char *close = memchr(in->at, in->at[-1], (size_t)(in->end - in->at));
    if (!close)
        return false;
    *value =
        text_short("%.*s", (int)min64(close - in->at, sizeof value->text), (const char *)in->at);
    in->at = close + 1;
    return true;
}

static bool read_size(scanner *in, int64_t *value)
{
    accept(in, "");
    const unsigned char *start = in->at;
    for (*value = 0; in->at < in->end && isdigit(*in->at); in->at++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *in->at - '0', value))
            return false;
    bool found = in->at > start;
    accept(in, "L"); /* Python 2's suffix for long integers */
    return found;
}

static bool read_shape(scanner *in, npy_header *header)
{
    if (!accept(in, "("))
        return false;
    for (header->rank = 0; !accept(in, ")");) {
        if (header->rank == NPY_MOST_AXES || !read_size(in, &header->shape[header->rank++]))
            return false;
        if (!accept(in, ","))
            return accept(in, ")");
    }
    return true;
}

static bool read_dictionary(scanner *in, npy_header *header, short_text *type)
{
    bool has_order = false, has_shape = false, ok = accept(in, "{");
    while (ok && !accept(in, "}")) {
        short_text key;
        if (!read_string(in, &key) || !accept(in, ":"))
            return false;
        if (strcmp(key.text, "descr") == 0) {
            ok = read_string(in, type);
        } else if (strcmp(key.text, "shape") == 0) {
            ok = has_shape = read_shape(in, header);
        } else {
            header->fortran_order = accept(in, "True");
            ok = has_order = strcmp(key.text, "fortran_order") == 0 &&
                             (header->fortran_order || accept(in, "False"));
        }
        accept(in, ",");
    }
    return ok && has_order && has_shape && *type->text;
}

static bool read_type(const char *type, npy_header *header, error *err)
{
    const char *rest = type + (strchr("<>|=", *type) != NULL);
    int64_t item_bytes;
    if (!isalpha((unsigned char)*rest) || !text_to_integer(rest + 1, &item_bytes) ||
        item_bytes < 1 || item_bytes > 64)
        return error_fail(err, "its type is '%s', which is not a plain number", type);
    header->big_endian = *type == '>';
    header->kind = *rest;
    header->item_bytes = (int)item_bytes;
    return true;
}

static bool check_length(const npy_header *header, size_t length, error *err)
{
    /* An empty axis must not hide an overflow, because strides are products of the others. */
    int64_t promised = header->item_bytes;
    bool empty = false;
    for (int i = 0; i < header->rank; i++) {
        empty = empty || header->shape[i] == 0;
        if (__builtin_mul_overflow(promised, max64(header->shape[i], 1), &promised))
            return error_fail(err, "the size of its shape overflows 64 bits");
    }
    promised = empty ? 0 : promised;
    size_t present = length - header->data_offset;
    return present == (size_t)promised ||
           error_fail(err,
                      "it %s: its header promises %" PRId64 " bytes of data, and there are %zu",
                      present < (size_t)promised ? "is cut off" : "is too long for one array",
                      promised, present);
}

bool npy_parse(const unsigned char *bytes, size_t length, npy_header *header, error *err)
{
    *header = (npy_header){0};
    if (length >= 2 && memcmp(bytes, "PK", 2) == 0)
        return error_fail(
            err, "it is a zip archive, as from savez or torch.save; write it with numpy.save");
    if (length && memcmp(bytes, MAGIC, length < MAGIC_BYTES ? length : MAGIC_BYTES) != 0)
        return error_fail(err, "it is not a .npy file; raw data goes in a .bin file");
    int version = length > MAGIC_BYTES ? bytes[MAGIC_BYTES] : 1;
    if (version < 1 || version > 3)
        return error_fail(err, "it is of .npy version %d; versions 1 to 3 can be read", version);

    size_t length_start = MAGIC_BYTES + 2, text_start = length_start + (version == 1 ? 2 : 4);
    size_t text_length = 0;
    for (size_t i = text_start; length >= text_start && i > length_start; i--)
        text_length = text_length << 8 | bytes[i - 1];
    header->data_offset = text_start + text_length;
    if (length < header->data_offset)
        return error_fail(err, "it is cut off in its header, after %zu bytes", length);

    short_text type = {""};
    if (!read_dictionary(&(scanner){bytes + text_start, bytes + header->data_offset}, header,
                         &type))
        return error_fail(err,
                          "its header is damaged, or is not that of an array of plain numbers");
    return read_type(type.text, header, err) && check_length(header, length, err);
}

size_t npy_format(char text[NPY_LONGEST_WRITTEN_HEADER], char kind, int item_bytes,
                  const int64_t *shape, int rank)
{
    enum { TEXT_START = MAGIC_BYTES + 4 };
    char *dictionary = text + TEXT_START;
    text_set(dictionary, NPY_LONGEST_WRITTEN_HEADER - TEXT_START,
             "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s%s), }",
             item_bytes == 1 ? '|' : '<', kind, item_bytes, text_join(shape, rank, ", ").text,
             rank == 1 ? "," : "");
    size_t used = TEXT_START + strlen(dictionary), total = round_up(used + 1, ALIGNMENT);
    memset(text + used, ' ', total - used);
    text[total - 1] = '\n';
    memcpy(text, MAGIC, MAGIC_BYTES);
    memcpy(text + MAGIC_BYTES, (unsigned char[]){1, 0, (unsigned char)(total - TEXT_START), 0}, 4);
    return total;
}
