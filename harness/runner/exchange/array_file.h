/* Tensors as files: NAME.npy, or headerless little-endian NAME.bin. */
#ifndef RUNNER_EXCHANGE_ARRAY_FILE_H
#define RUNNER_EXCHANGE_ARRAY_FILE_H

#include "check/expected/expected.h"
#include "runner/exchange/npy.h"

typedef enum { FORMAT_NPY, FORMAT_RAW } file_format;

/* NumPy's letter for the type, or for the floats that stand in for one that it lacks. */
static inline char npy_kind_of(uint64_t type)
{
    return (char)(type == CONVRIG_U8 ? 'u' : type & INTEGER_TYPES ? 'i' : 'f');
}

/* The caller's to free. */
char *array_path(const char *folder, const char *name, file_format format);

/* Sets `*path` to whichever of the two exists, or NULL. Both is an error. */
bool array_find(const char *folder, const char *name, char **path, error *err);

/* Of a .npy file. A raw one gives no axes. */
bool array_header(const char *path, npy_header *header, error *err);

/* Fills `target`, whose shape the file must have, apart from axes of size 1. Nothing is rounded: a
 * value that is not one of the tensor's type is an error. */
bool array_read(const char *path, const tensor *target, error *err);

/* A file appears whole or not at all. */
bool array_write(const char *path, const tensor *source, error *err);
/* In fp64, laid out like `output`. */
bool array_write_expected(const char *path, const tensor *output, expected_output *expected,
                          error *err);

#endif
