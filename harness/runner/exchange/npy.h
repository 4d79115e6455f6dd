/* The header of NumPy's .npy format, versions 1 to 3, for arrays of plain numbers. */
#ifndef RUNNER_EXCHANGE_NPY_H
#define RUNNER_EXCHANGE_NPY_H

#include "base/error.h"

#include <stdint.h>

enum { NPY_MOST_AXES = 64, NPY_LONGEST_WRITTEN_HEADER = 256 };

typedef struct {
    char kind; /* NumPy's letter: f, i, u, V and so on */
    int item_bytes;
    bool big_endian, fortran_order;
    int rank;
    int64_t shape[NPY_MOST_AXES];
    size_t data_offset;
} npy_header;

/* `bytes` is the whole file. It must hold exactly the data that its header promises. */
bool npy_parse(const unsigned char *bytes, size_t length, npy_header *header, error *err);

/* For little-endian numbers in C order. Returns the length. */
size_t npy_format(char text[NPY_LONGEST_WRITTEN_HEADER], char kind, int item_bytes,
                  const int64_t *shape, int rank);

#endif
