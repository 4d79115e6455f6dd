/* Kernels that are right in unusual ways. None may ever fail. */
#include "zoo.h"

#include <stdlib.h>

static void winograd(const convrig_call *call, int tile, bool narrow)
{
    winograd_convolve(call, tile, narrow, call->problem->c / call->problem->groups);
}

static void winograd_2(const convrig_call *call, plan_state *state)
{
    winograd(call, 2, false);
}

static void winograd_4(const convrig_call *call, plan_state *state)
{
    winograd(call, 4, false);
}

static void winograd_6(const convrig_call *call, plan_state *state)
{
    winograd(call, 6, false);
}

static void narrow_winograd(const convrig_call *call, plan_state *state)
{
    winograd(call, 4, true);
}

/* Keeps its own copy of the weights, uses every byte of its workspace, and writes -0 for zero. */
static void keep_weights(const convrig_call *call, plan_state *state)
{
    state->kept = state->kept ? state->kept : malloc(w_bytes(call->problem));
    if (state->kept)
        memcpy(state->kept, call->w, w_bytes(call->problem));
}

static void use_every_freedom(const convrig_call *call, plan_state *state)
{
    convrig_call packed = *call;
    packed.w = state->kept;
    memset(call->workspace, 1, ((const specimen *)call->user)->workspace_bytes);
    plain_convolve(&packed, state);
    uint64_t type = convrig_output_type(call->problem);
    for (int64_t i = 0, count = y_elements(call->problem); i < count; i++)
        if (convrig_load(type, call->y, i) == 0)
            convrig_store(type, call->y, i, -0.0f);
}

/* Sums each image into its own part of the workspace in f32, and then adds the parts. */
static void split_by_image(const convrig_call *call, plan_state *state)
{
    convrig_problem one = *call->problem;
    one.n = 1;
    one.needs |= one.needs & CONVRIG_F32 ? 0 : CONVRIG_F32_OUTPUT;
    int64_t elements = gradient_elements(&one);
    float *part = call->workspace,
          *total = memset(part + elements, 0, (size_t)elements * sizeof *part);
    size_t dy_bytes = (size_t)y_elements(&one) * convrig_type_size(convrig_input_type(&one));
    for (size_t n = 0; n < (size_t)call->problem->n; n++) {
        plain_gradient(&(convrig_call){.problem = &one,
                                       .user = call->user,
                                       .x = (char *)call->x + n * x_bytes(&one),
                                       .w = part,
                                       .y = (char *)call->y + n * dy_bytes},
                       state);
        for (int64_t i = 0; i < elements; i++)
            total[i] += part[i];
    }
    for (int64_t i = 0; i < elements; i++)
        convrig_store(convrig_output_type(call->problem), call->w, i, total[i]);
}

/* As a vector store that ignores the low bits of its address. Only --align element shows it. */
static void count_on_alignment(const convrig_call *call, plan_state *state)
{
    convrig_call aligned = *call;
    aligned.y = (char *)call->y - (uintptr_t)call->y % 64;
    plain_convolve(&aligned, state);
}

enum { SPLIT_BYTES = 1 << 15 };

static bool parts_fit(const convrig_problem *p)
{
    return p->n > 1 && 2 * (size_t)gradient_elements(p) * sizeof(float) <= SPLIT_BYTES;
}

const specimen right_specimens[] = {
    {"right-plain", .extras = CONVRIG_RELU},

    {"right-reversed-sum", .sum = sum_reversed},
    {"right-pairwise-sum", .sum = sum_pairwise},
    {"right-split-sum", .sum = sum_split},
    {"right-tensor-core", .dtypes = CONVRIG_F16 | CONVRIG_BF16, .sum = sum_tensor_core},
    {"right-every-freedom", .workspace_bytes = 1001, .pack = keep_weights,
     .run = use_every_freedom},
    {"right-needs-alignment", "tiny/*", .run = count_on_alignment},
    {"right-tf32", .dtypes = CONVRIG_F32, .math = CONVRIG_MATH_TF32, .sum = sum_tf32_truncated},
    {"right-late-bias", .dtypes = CONVRIG_F16 | CONVRIG_BF16, .math = CONVRIG_MATH_LATE_BIAS,
     .finish = finish_late_bias, .extras = CONVRIG_RELU},
    {"right-narrow-sum", .dtypes = CONVRIG_F16 | CONVRIG_BF16, .math = CONVRIG_MATH_NARROW_SUM,
     .sum = sum_narrow, .extras = CONVRIG_RELU},
    {"right-unordered", .math = CONVRIG_MATH_UNORDERED, .sum = sum_from_a_moving_start},
    {"right-winograd-2", .math = CONVRIG_MATH_TRANSFORM, .takes = winograd_takes,
     .run = winograd_2},
    {"right-winograd-4", .math = CONVRIG_MATH_TRANSFORM, .takes = winograd_takes,
     .run = winograd_4},
    {"right-winograd-6", .math = CONVRIG_MATH_TRANSFORM, .takes = winograd_takes,
     .run = winograd_6},
    {"right-narrow-winograd", .dtypes = CONVRIG_F16 | CONVRIG_BF16,
     .math = CONVRIG_MATH_TRANSFORM | CONVRIG_MATH_NARROW_SUM, .takes = winograd_takes,
     .run = narrow_winograd},

    {"right-gradient", .extras = BOTH_GRADIENTS},
    {"right-gradient-by-image", .workspace_bytes = SPLIT_BYTES, .takes = parts_fit,
     .run = split_by_image, .extras = CONVRIG_BACKWARD_WEIGHTS},
    {"right-gradient-tensor-core", "backward/*", .dtypes = CONVRIG_F16 | CONVRIG_BF16,
     .sum = sum_tensor_core, .extras = BOTH_GRADIENTS},
    {"right-gradient-tf32", "backward/*", .dtypes = CONVRIG_F32, .math = CONVRIG_MATH_TF32,
     .sum = sum_tf32_truncated, .extras = BOTH_GRADIENTS},
    /* It passes the long sums too, but the rotations of its sparse fills take long there. */
    {"right-gradient-narrow-sum", "backward/[!l]*", .dtypes = CONVRIG_F16,
     .math = CONVRIG_MATH_NARROW_SUM, .sum = sum_narrow, .extras = BOTH_GRADIENTS},
    {"right-gradient-unordered", "backward/*", .dtypes = CONVRIG_F32,
     .math = CONVRIG_MATH_UNORDERED, .sum = sum_from_a_moving_start, .extras = BOTH_GRADIENTS},

    {"right-scatter-3d", "3d/*", .dtypes = CONVRIG_F16,
     .extras = ALL_KINDS | ALL_THREE_DIRECTIONS | CONVRIG_RELU},
    {"right-scatter", "transposed/*", .dtypes = CONVRIG_F32,
     .extras = ALL_KINDS | ALL_THREE_DIRECTIONS | CONVRIG_RELU},
    {"right-narrow-scatter", "transposed/*", .dtypes = CONVRIG_BF16,
     .math = CONVRIG_MATH_NARROW_SUM, .extras = ALL_KINDS, .scatter.add = add_in_bf16},
    {0},
};
