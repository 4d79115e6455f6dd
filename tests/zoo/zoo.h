/* Kernels that are wrong in one way each, and kernels that are right in unusual ways.
 *
 * Each specimen is the plain 5D convolution of plain.c, or of scatter.c, with one or two steps
 * replaced. */
#ifndef ZOO_H
#define ZOO_H

#include <convrig/eight_bit.h>
#include <convrig/epilogue.h>

#include <stdbool.h>

/* In y. Where `skips` is given one in dx or dw, these are that tensor's four indices. */
typedef struct {
    int64_t n, k, p, q;
} output_position;

/* One product of one output's sum. */
typedef struct {
    output_position out;
    int64_t n, c, h, w; /* in x; outside the image is padding */
    int64_t wc, r, s;   /* in w */
} term;

/* One product of a 3D or transposed convolution. Each array is the depth, the row and the column.
 */
typedef struct {
    int64_t n, c, k;
    int64_t x[3], y[3];
    int64_t outer, inner, tap[3]; /* in w */
} product_3d;

/* What may be changed in scatter.c's convolution. */
typedef struct {
    void (*misread)(convrig_problem *problem);
    /* Changes a product's indices, or drops it by returning false. */
    bool (*alter)(const convrig_problem *problem, product_3d *next);
    /* Adds the sum of one tap's products to an output. */
    float (*add)(float total, float more);
    /* The output from its total and the number of taps that reached it. */
    float (*finish)(float total, float bias, int taps);
    bool skips_unreached, blocks_outside_depth, weight_blocks_outside_depth;
} scatter_steps;

/* What the epilogue of one output is made of. The residual is without its zero point. */
typedef struct {
    const convrig_problem *problem;
    double sum;
    float scale, bias, residual;
} epilogue_terms;

/* What may be changed in fused.c's convolution. */
typedef struct {
    float (*decode)(uint64_t type, float value);
    double (*sum)(const float *x, const float *w, int64_t count);
    int64_t (*scale_index)(int64_t k);
    float (*epilogue)(epilogue_terms of);
    int (*quantize)(uint64_t type, float value, int zero_point);
    int64_t split; /* a longer sum has two halves, and each gets the epilogue */
    bool pads_with_zero, skips_last_pixel, keeps_scales;
} fused_steps;

typedef struct {
    float *x, *w; /* the factors of the sum in hand */
    void *kept;   /* a specimen's own; freed with the plan */
    const void *address;
    uint64_t key;
    int64_t calls;
} plan_state;

typedef struct {
    const char *name;
    const char *cases;       /* the glob of edge cases that tries it best; NULL for all */
    const char *explanation; /* what convrig must say of it; NULL for a right kernel */

    uint64_t dtypes; /* 0 for all */
    uint32_t math;
    bool timed; /* its fault shows in `run`; or if it is right, `run` is tried too */
    size_t workspace_bytes;

    bool (*takes)(const convrig_problem *problem);
    /* Changes a product's indices, or drops it by returning false. */
    bool (*alter)(const convrig_problem *problem, term *next);
    float (*sum)(uint64_t type, const float *x, const float *w, int64_t count);
    /* Adds the bias. The result is rounded to `type` afterwards. */
    float (*finish)(uint64_t type, float sum, float bias);
    bool (*skips)(const convrig_problem *problem, output_position at);
    void (*pack)(const convrig_call *call, plan_state *state);
    /* Replaces the whole call, and usually wraps plain_convolve. */
    void (*run)(const convrig_call *call, plan_state *state);
    /* Bits that it takes. Without a direction among them, it takes forward. */
    uint64_t extras;
    scatter_steps scatter; /* for those that take CONVRIG_3D or CONVRIG_TRANSPOSED */
    fused_steps fused;     /* for those that take CONVRIG_SCALE */
} specimen;

/* Each ends with a NULL name. */
extern const specimen logic_specimens[], precision_specimens[], memory_specimens[],
    state_specimens[], training_specimens[], shortcut_specimens[], call_specimens[],
    path_specimens[], volume_specimens[], transposed_specimens[], epilogue_specimens[],
    eight_bit_specimens[], right_specimens[];
const specimen *specimen_at(size_t index);

void plain_convolve(const convrig_call *call, plan_state *state);
float plain_output(const convrig_call *call, plan_state *state, output_position at);
/* `count` elements, `step` apart. */
void load_run(uint64_t type, const void *tensor, int64_t offset, int64_t step, int64_t count,
              float *values);
/* `count` channels from `first` on, at the pixel whose channel 0 lies at `offset`. */
void load_channels(uint64_t type, const void *tensor, int64_t offset, int64_t block_step,
                   int64_t first, int64_t count, float *values);
/* Of the first `count` factors in the state, in the specimen's own way. */
float sum_factors(const convrig_call *call, const plan_state *state, int64_t count);
/* The state's copy of a tensor, which is made on the first call and whenever `refresh` is set. */
void *keep_copy(plan_state *state, const void *tensor, size_t bytes, bool refresh);
/* Writes zeros, pad lanes included. */
void clear_output(const convrig_call *call);

size_t x_bytes(const convrig_problem *problem);
size_t w_bytes(const convrig_problem *problem);
size_t bias_bytes(const convrig_problem *problem);
int64_t y_elements(const convrig_problem *problem);
bool has_no_bias(const convrig_problem *problem);
float rounded(uint64_t type, float value);

/* gradient.c */
#define BOTH_GRADIENTS (CONVRIG_BACKWARD_DATA | CONVRIG_BACKWARD_WEIGHTS)
void plain_gradient(const convrig_call *call, plan_state *state);
/* dx or dw, and its size with the pad lanes. */
void *gradient_of(const convrig_call *call);
int64_t gradient_elements(const convrig_problem *problem);

/* scatter.c: any kind of problem in any direction, a product at a time, with the sums in f32. */
#define ALL_KINDS (CONVRIG_3D | CONVRIG_TRANSPOSED)
#define ALL_THREE_DIRECTIONS (CONVRIG_FORWARD | BOTH_GRADIENTS)
bool scatter_convolve(const convrig_call *call);

float add_in_bf16(float total, float more);

/* fused.c: plain 2D forward, with any epilogue and type. */
#define ALL_EPILOGUES                                                                              \
    (CONVRIG_EPILOGUES | CONVRIG_F16_OUTPUT | CONVRIG_8_BIT_OUTPUT | CONVRIG_ZERO_POINTS)
#define INTEGERS (CONVRIG_S8 | CONVRIG_U8)
#define FP8 (CONVRIG_E4M3 | CONVRIG_E5M2)
bool fused_convolve(const convrig_call *call, plan_state *state);
double sum_in_f32(const float *x, const float *w, int64_t count);
/* The activation's argument, and the activation. */
float fused_argument(epilogue_terms of);
float fused_activate(const epilogue_terms *of, float z);

/* arithmetic.c */
float sum_tf32_truncated(uint64_t type, const float *x, const float *w, int64_t count);
float sum_tf32_rounded(uint64_t type, const float *x, const float *w, int64_t count);
float sum_narrow(uint64_t type, const float *x, const float *w, int64_t count);
float sum_reversed(uint64_t type, const float *x, const float *w, int64_t count);
float sum_pairwise(uint64_t type, const float *x, const float *w, int64_t count);
float sum_split(uint64_t type, const float *x, const float *w, int64_t count);
float sum_tensor_core(uint64_t type, const float *x, const float *w, int64_t count);
float sum_from_a_moving_start(uint64_t type, const float *x, const float *w, int64_t count);
float finish_late_bias(uint64_t type, float sum, float bias);

/* winograd.c: F(tile x tile, 3 x 3), for tiles of 2, 4 and 6. With `narrow`, the transformed
 * operands are rounded to the tensor type. Only the first `channels` of each group are summed. */
bool winograd_takes(const convrig_problem *problem);
void winograd_convolve(const convrig_call *call, int tile, bool narrow, int64_t channels);

#endif
