/* The facts about a wrong output that its explanation is made from. */
#ifndef CHECK_MISMATCH_H
#define CHECK_MISMATCH_H

#include "check/signs.h"

/* Besides the tensor's own axes. A pixel counts through a slice, and a voxel through all slices. */
enum { AXIS_PIXEL = TENSOR_AXES, AXIS_VOXEL, AXIS_COUNT };
enum { FIRST_FEW = 3, MAP_ROWS = 8, MAP_COLUMNS = 48 };

/* The indices along one axis at which anything is wrong. */
typedef struct {
    int64_t size, lowest, highest, distinct;
    unsigned char *marks; /* one for each index; NULL on an axis too long for that */
} axis_marks;

typedef struct {
    int64_t at[TENSOR_AXES];
    int64_t offset; /* in elements, in the output's own layout */
    double got, expected, bound;
} wrong_element;

typedef struct {
    int64_t count, pad_count;
    bool is_of_bytes;
    int64_t signs[SIGN_COUNT], pad_unwritten;
    axis_marks axes[AXIS_COUNT];
    wrong_element first[FIRST_FEW]; /* in memory */
    int first_count;
    int64_t last_offset, stored_count; /* of the wrong ones; of all, with the pad lanes */

    int64_t map_wrong, map_outer, map_channel,
        map_depth; /* of the slice with the most wrong elements */
    int map_rows, map_columns;
    char map[MAP_ROWS][MAP_COLUMNS + 1];
} mismatch;

/* These create `*wrong` when they first need it. The tile must have its magnitude. */
void mismatch_add_tile(mismatch **wrong, const expected_output *expected, const tensor *output,
                       const error_bound *bound);
/* Returns whether any pad lane is not zero. */
bool mismatch_add_pad_lanes(mismatch **wrong, const tensor *output);
void mismatch_free(mismatch *wrong);

#endif
