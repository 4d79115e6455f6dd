#include "runner/exchange/array_file.h"

#include "base/alloc.h"
#include "runner/exchange/npy.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    unsigned char *bytes;
    size_t length;
} mapped_file;

char *array_path(const char *folder, const char *name, file_format format)
{
    return alloc_format("%s/%s.%s", folder, name, format == FORMAT_RAW ? "bin" : "npy");
}

bool array_find(const char *folder, const char *name, char **path, error *err)
{
    char *npy = array_path(folder, name, FORMAT_NPY), *raw = array_path(folder, name, FORMAT_RAW);
    bool has_npy = access(npy, F_OK) == 0, has_raw = access(raw, F_OK) == 0;
    *path = has_npy == has_raw ? NULL : alloc_string(has_npy ? npy : raw);
    free(npy);
    free(raw);
    return !(has_npy && has_raw) ||
           error_fail(err, "%s: there is both %s.npy and %s.bin; remove one", folder, name, name);
}

static bool map_file(const char *path, mapped_file *file, error *err)
{
    *file = (mapped_file){0};
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool ok = (fd >= 0 && fstat(fd, &status) == 0) || error_fail(err, "%s", strerror(errno));
    ok = ok && (S_ISREG(status.st_mode) || error_fail(err, "it is not a regular file"));
    ok =
        ok && (status.st_size > 0 || error_fail(err, "it is empty: cut off before its first byte"));
    if (ok) {
        void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        ok = bytes != MAP_FAILED || error_fail(err, "%s", strerror(errno));
        if (ok)
            *file = (mapped_file){bytes, (size_t)status.st_size};
    }
    if (fd >= 0)
        close(fd);
    return ok;
}

static bool finish(const char *path, mapped_file *file, bool ok, error *err)
{
    if (file->bytes)
        munmap(file->bytes, file->length);
    if (!ok)
        error_prefix(err, "%s: ", path);
    return ok;
}

bool array_header(const char *path, npy_header *header, error *err)
{
    mapped_file file = {0};
    *header = (npy_header){0};
    bool ok = text_has_suffix(path, ".bin") ||
              (map_file(path, &file, err) && npy_parse(file.bytes, file.length, header, err));
    return finish(path, &file, ok, err);
}

static bool describe_raw(const mapped_file *file, const tensor *target, npy_header *header,
                         error *err)
{
    *header = (npy_header){
        .kind =
            (char)(target->type & (CONVRIG_F32 | INTEGER_TYPES) ? npy_kind_of(target->type) : 'u'),
        .item_bytes = (int)convrig_type_size(target->type),
        .rank = target->rank};
    memcpy(header->shape, target->shape, sizeof target->shape);
    return file->length == tensor_bytes(target) ||
           error_fail(err, "it %s: it has %zu bytes, but [%s] in %s takes %zu",
                      file->length < tensor_bytes(target) ? "is cut off" : "is too long",
                      file->length, text_join(target->shape, target->rank, ", ").text,
                      name_of(type_names, target->type), tensor_bytes(target));
}

static bool equal_ignoring_ones(const int64_t *a, int a_rank, const int64_t *b, int b_rank)
{
    for (int i = 0, j = 0;; i++, j++) {
        while (i < a_rank && a[i] == 1)
            i++;
        while (j < b_rank && b[j] == 1)
            j++;
        if (i == a_rank || j == b_rank || a[i] != b[j])
            return i == a_rank && j == b_rank;
    }
}

static bool check_shape(const npy_header *header, const tensor *target, error *err)
{
    return equal_ignoring_ones(header->shape, header->rank, target->shape, target->rank) ||
           error_fail(err, "its shape is [%s], but the case needs [%s]",
                      text_join(header->shape, header->rank, ", ").text,
                      text_join(target->shape, target->rank, ", ").text);
}

/* NumPy has no bf16 or fp8, so the narrow floats may come as bare words, or as ml_dtypes saves
 * them. */
static bool holds_bits_of(const npy_header *header, uint64_t type)
{
    if ((size_t)header->item_bytes != convrig_type_size(type))
        return false;
    if (type & (CONVRIG_F32 | INTEGER_TYPES))
        return header->kind == npy_kind_of(type);
    return strchr("iuV", header->kind) ||
           (header->kind == 'f' && type & (CONVRIG_F16 | CONVRIG_E5M2));
}

static bool check_type(const npy_header *header, uint64_t type, error *err)
{
    bool floats = header->kind == 'f';
    if (holds_bits_of(header, type) ||
        (floats && (header->item_bytes == 4 || header->item_bytes == 8)) ||
        (type & INTEGER_TYPES && strchr("iu", header->kind) && header->item_bytes <= 8))
        return true;
    const char *kind = floats                ? "float"
                       : header->kind == 'i' ? "int"
                       : header->kind == 'u' ? "uint"
                                             : NULL;
    return error_fail(err, "it holds %s, but the case's dtype makes it %s",
                      kind ? text_short("%s%d", kind, 8 * header->item_bytes).text
                           : text_short("the type '%c%d'", header->kind, header->item_bytes).text,
                      name_of(type_names, type));
}

static uint64_t read_bits(const unsigned char *item, const npy_header *header)
{
    uint64_t bits = 0;
    for (int i = 0; i < header->item_bytes; i++)
        bits = bits << 8 | item[header->big_endian ? i : header->item_bytes - 1 - i];
    return bits;
}

static double number_in(uint64_t bits, const npy_header *header)
{
    int unused = 64 - 8 * header->item_bytes;
    if (header->kind != 'f')
        return header->kind == 'u' ? (double)bits : (double)((int64_t)(bits << unused) >> unused);
    double value = convrig_bits_float((uint32_t)bits);
    if (!unused)
        memcpy(&value, &bits, sizeof value);
    return value;
}

static bool store_item(uint64_t bits, const npy_header *header, const tensor *target, int64_t index,
                       error *err)
{
    if (holds_bits_of(header, target->type)) {
        memcpy((char *)target->data + index * header->item_bytes, &bits,
               (size_t)header->item_bytes);
        return true;
    }
    double value = number_in(bits, header);
    convrig_store_any(target->type, target->data, index, value);
    const char *type = name_of(type_names, target->type);
    return (isnan(value) && !(target->type & INTEGER_TYPES)) ||
           convrig_load_any(target->type, target->data, index) == value ||
           error_fail(err,
                      "element %" PRId64 " is %.17g, which %s cannot hold; round the values to %s, "
                      "or change the case's dtype or output_dtype",
                      index, value, type, type);
}

static bool copy_items(const unsigned char *data, const npy_header *header, const tensor *target,
                       error *err)
{
    size_t bytes = tensor_bytes(target), item_bytes = convrig_type_size(target->type);
    if (!header->big_endian && !header->fortran_order && holds_bits_of(header, target->type)) {
        memcpy(target->data, data, bytes);
        return true;
    }
    int64_t strides[NPY_MOST_AXES], at[NPY_MOST_AXES] = {0}, source = 0;
    for (int64_t i = 0, stride = header->item_bytes; i < header->rank; i++) {
        int64_t axis = header->fortran_order ? i : header->rank - 1 - i;
        strides[axis] = stride;
        stride *= header->shape[axis];
    }
    for (int64_t index = 0; index < (int64_t)(bytes / item_bytes); index++) {
        if (!store_item(read_bits(data + source, header), header, target, index, err))
            return false;
        for (int axis = header->rank - 1; axis >= 0; axis--) {
            source += strides[axis];
            if (++at[axis] < header->shape[axis])
                break;
            source -= at[axis] * strides[axis];
            at[axis] = 0;
        }
    }
    return true;
}

bool array_read(const char *path, const tensor *target, error *err)
{
    mapped_file file;
    npy_header header;
    bool ok = map_file(path, &file, err) &&
              (text_has_suffix(path, ".bin") ? describe_raw(&file, target, &header, err)
                                             : npy_parse(file.bytes, file.length, &header, err)) &&
              check_shape(&header, target, err) && check_type(&header, target->type, err) &&
              copy_items(file.bytes + header.data_offset, &header, target, err);
    return finish(path, &file, ok, err);
}
