/* cmocka with the headers that it needs, and problems from a config's syntax. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include "shell.h"

#include "base/numbers.h"
#include "config/config.h"
#include "model/abi.h"
#include "model/print.h"
#include "tensor/tensor.h"

#include <math.h>
#include <stdlib.h>

#define FORWARD_BITS                                                                               \
    (CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_FORWARD | CONVRIG_BIAS | CONVRIG_GROUPS |  \
     CONVRIG_F32_OUTPUT)

#define ALL_BITS (FORWARD_BITS | ALL_DIRECTIONS | CONVRIG_RELU)

#define SHAPE_BITS (CONVRIG_3D | CONVRIG_TRANSPOSED)

/* As backends and the references take it. It lasts until the end of the block. */
#define AS_ABI(problem) ((const convrig_problem[]){abi_problem(problem)})

static inline conv_problem problem_from(const char *yaml)
{
    case_list cases = {0};
    error err;
    if (!config_load_case(yaml, &(config_overrides){0}, &cases, &err))
        fail_msg("%s", err.message);
    conv_problem problem = cases.count ? cases.items[0].problem : (conv_problem){.groups = 1};
    case_list_free(&cases);
    return problem;
}

static inline tensor new_tensor(const conv_problem *problem, tensor_id id, convrig_layout layout)
{
    tensor made = tensor_describe(problem, id, layout);
    made.data = alloc_zeroed(tensor_bytes(&made), 1);
    return made;
}

/* In NCHW order. */
static inline double *plain_copy(const tensor *source, int64_t *count)
{
    box whole = tensor_whole(source);
    *count = box_elements(&whole);
    double *plain = alloc_zeroed((size_t)*count, sizeof *plain);
    tensor_read_box(source, &whole, plain, 1);
    return plain;
}

#endif
