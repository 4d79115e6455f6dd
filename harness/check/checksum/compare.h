/* Compares the checksums of outputs with those that follow from the inputs, one tile of the
 * projected problem at a time. Each tile is computed once for all outputs. */
#ifndef CHECK_CHECKSUM_COMPARE_H
#define CHECK_CHECKSUM_COMPARE_H

#include "check/checksum/projection.h"
#include "check/expected/expected.h"

typedef struct {
    projection_source source;
    double tolerance; /* of one checksum */
} summed_output;

/* Also false on Ctrl-C, or without memory. Adds the time of the passes over the outputs to
 * `reading_seconds`. */
bool checksums_agree(const projection *by, const expected_output *expected,
                     const summed_output *outputs, size_t count, double *reading_seconds);

#endif
