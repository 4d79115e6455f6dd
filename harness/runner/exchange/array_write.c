#include "runner/exchange/array_file.h"

#include "base/file_write.h"
#include "runner/exchange/npy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Mapped, because the expected output is made tile by tile and not in the file's order. */
typedef struct {
    staged_file staged;
    char *bytes, *data;
    size_t length;
} new_file;

static size_t element_count(const tensor *t)
{
    return tensor_bytes(t) / convrig_type_size(t->type);
}

/* Its data is all zero. The space is taken first, so a full disk gives an error, not SIGBUS. */
static bool create(const char *path, const tensor *shape, char kind, size_t item_bytes,
                   new_file *file, error *err)
{
    char header[NPY_LONGEST_WRITTEN_HEADER];
    size_t header_bytes = text_has_suffix(path, ".bin") ? 0
                                                        : npy_format(header, kind, (int)item_bytes,
                                                                     shape->shape, shape->rank);
    *file = (new_file){.length = header_bytes + element_count(shape) * item_bytes};
    void *bytes = MAP_FAILED;
    if (staged_file_open(&file->staged, path) &&
        (errno = posix_fallocate(file->staged.fd, 0, (off_t)file->length)) == 0)
        bytes = mmap(NULL, file->length, PROT_READ | PROT_WRITE, MAP_SHARED, file->staged.fd, 0);
    if (bytes == MAP_FAILED)
        return error_fail(err, "cannot write %s: %s", path, strerror(errno));
    file->bytes = memcpy(bytes, header, header_bytes);
    file->data = file->bytes + header_bytes;
    return true;
}

static bool finish(const char *path, new_file *file, bool ok, error *err)
{
    if (file->bytes)
        munmap(file->bytes, file->length);
    if (staged_file_close(&file->staged, ok))
        return true;
    return ok && error_fail(err, "cannot write %s: %s", path, strerror(errno));
}

bool array_write(const char *path, const tensor *source, error *err)
{
    bool widened = source->type & (CONVRIG_BF16 | FP8_TYPES) && !text_has_suffix(path, ".bin");
    new_file file;
    bool ok = create(path, source, npy_kind_of(source->type),
                     widened ? sizeof(float) : convrig_type_size(source->type), &file, err);
    if (ok && !widened)
        memcpy(file.data, source->data, tensor_bytes(source));
    for (size_t i = 0; ok && widened && i < element_count(source); i++)
        ((float *)file.data)[i] = (float)convrig_load_any(source->type, source->data, (int64_t)i);
    return finish(path, &file, ok, err);
}

typedef struct {
    const tensor *layout;
    const double *tile;
    double *file;
    const conv_problem *problem;
} tile_copy;

static void copy_run(void *context, const pixel_run *run)
{
    const tile_copy *copy = context;
    double *out = copy->file + tensor_offset(copy->layout, run->outer, run->channel, run->pixel);
    for (int64_t i = 0; i < run->length; i++)
        out[i * copy->layout->pixel_stride] =
            problem_output_for(copy->problem, copy->tile[run->in_box + i]);
}

bool array_write_expected(const char *path, const tensor *output, expected_output *expected,
                          error *err)
{
    new_file file;
    bool ok = create(path, output, 'f', sizeof(double), &file, err);
    for (int64_t index = 0; ok && index < expected->grid.total; index++) {
        ok = expected_load(expected, index, err);
        if (ok)
            tensor_visit(
                output, &expected->part, expected->threads, copy_run,
                &(tile_copy){output, expected->sums.y, (double *)file.data, expected->problem});
    }
    return finish(path, &file, ok, err);
}
