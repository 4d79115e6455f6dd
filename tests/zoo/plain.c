/* The plain convolution that specimens vary, and the backends made of them. */
#include "zoo.h"

#include <stdio.h>
#include <stdlib.h>

size_t x_bytes(const convrig_problem *p)
{
    return (size_t)convrig_x_offset(p, p->n, 0, 0, 0) * convrig_type_size(convrig_input_type(p));
}

size_t w_bytes(const convrig_problem *p)
{
    int64_t end = convrig_w_offset(p, 0, convrig_blocks(p->c / p->groups) * CONVRIG_C0, 0, 0);
    return (size_t)end * convrig_type_size(convrig_input_type(p));
}

size_t bias_bytes(const convrig_problem *p)
{
    return (size_t)(convrig_blocks(p->k) * CONVRIG_C0) * convrig_type_size(convrig_input_type(p));
}

int64_t y_elements(const convrig_problem *p)
{
    return convrig_y_offset(p, p->n, 0, 0, 0);
}

float rounded(uint64_t type, float value)
{
    if (type == CONVRIG_F32)
        return value;
    uint16_t word;
    convrig_store(type, &word, 0, value);
    return convrig_load(type, &word, 0);
}

void load_run(uint64_t type, const void *tensor, int64_t offset, int64_t step, int64_t count,
              float *values)
{
    for (int64_t i = 0; i < count; i++)
        values[i] = convrig_load(type, tensor, offset + i * step);
}

void load_channels(uint64_t type, const void *tensor, int64_t offset, int64_t block_step,
                   int64_t first, int64_t count, float *values)
{
    for (int64_t c = first, end = first + count, length; c < end; c += length) {
        length = CONVRIG_C0 - c % CONVRIG_C0 < end - c ? CONVRIG_C0 - c % CONVRIG_C0 : end - c;
        load_run(type, tensor, offset + c / CONVRIG_C0 * block_step + c % CONVRIG_C0, 1, length,
                 values + c - first);
    }
}

/* The right kernels meet the whole edge suite, which is too slow a term at a time. */
static int64_t gather_unaltered(const convrig_call *call, plan_state *state, output_position at)
{
    const convrig_problem *p = call->problem;
    uint64_t type = convrig_input_type(p);
    int64_t channels = p->c / p->groups, first = at.k / (p->k / p->groups) * channels, count = 0;
    for (int64_t r = 0; r < p->r; r++) {
        for (int64_t s = 0; s < p->s; s++) {
            int64_t h = at.p * p->stride_h + r * p->dilation_h - p->pad_top;
            int64_t w = at.q * p->stride_w + s * p->dilation_w - p->pad_left;
            if (h < 0 || h >= p->h || w < 0 || w >= p->w)
                continue;
            load_channels(type, call->x, convrig_x_offset(p, at.n, 0, h, w),
                          convrig_x_offset(p, 0, CONVRIG_C0, 0, 0), first, channels,
                          state->x + count);
            load_channels(type, call->w, convrig_w_offset(p, at.k, 0, r, s),
                          convrig_w_offset(p, 0, CONVRIG_C0, 0, 0), 0, channels, state->w + count);
            count += channels;
        }
    }
    return count;
}

static int64_t gather_factors(const convrig_call *call, plan_state *state, output_position at)
{
    const specimen *self = call->user;
    if (!self->alter)
        return gather_unaltered(call, state, at);
    const convrig_problem *p = call->problem;
    uint64_t type = convrig_input_type(p);
    int64_t channels = p->c / p->groups, first = at.k / (p->k / p->groups) * channels, count = 0;
    for (int64_t r = 0; r < p->r; r++) {
        for (int64_t s = 0; s < p->s; s++) {
            for (int64_t c = 0; c < channels; c++) {
                term t = {at,
                          at.n,
                          first + c,
                          at.p * p->stride_h + r * p->dilation_h - p->pad_top,
                          at.q * p->stride_w + s * p->dilation_w - p->pad_left,
                          c,
                          r,
                          s};
                if (!self->alter(p, &t) || t.h < 0 || t.h >= p->h || t.w < 0 || t.w >= p->w)
                    continue;
                state->x[count] =
                    convrig_load(type, call->x, convrig_x_offset(p, t.n, t.c, t.h, t.w));
                state->w[count++] =
                    convrig_load(type, call->w, convrig_w_offset(p, at.k, t.wc, t.r, t.s));
            }
        }
    }
    return count;
}

float sum_factors(const convrig_call *call, const plan_state *state, int64_t count)
{
    const specimen *self = call->user;
    if (self->sum)
        return self->sum(convrig_input_type(call->problem), state->x, state->w, count);
    float sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += state->x[i] * state->w[i];
    return sum;
}

float plain_output(const convrig_call *call, plan_state *state, output_position at)
{
    const specimen *self = call->user;
    const convrig_problem *p = call->problem;
    float sum = sum_factors(call, state, gather_factors(call, state, at));
    float bias = call->bias ? convrig_load(convrig_input_type(p), call->bias, at.k) : 0;
    sum = self->finish ? self->finish(convrig_output_type(p), sum, bias) : sum + bias;
    return convrig_activate(p->needs, p->alpha, sum);
}

void plain_convolve(const convrig_call *call, plan_state *state)
{
    const specimen *self = call->user;
    const convrig_problem *p = call->problem;
    output_position at;
    for (at.n = 0; at.n < p->n; at.n++)
        for (at.p = 0; at.p < p->p; at.p++)
            for (at.q = 0; at.q < p->q; at.q++)
                for (at.k = 0; at.k < convrig_blocks(p->k) * CONVRIG_C0; at.k++)
                    if (!self->skips || !self->skips(p, at))
                        convrig_store(convrig_output_type(p), call->y,
                                      convrig_y_offset(p, at.n, at.k, at.p, at.q),
                                      at.k < p->k ? plain_output(call, state, at) : 0);
}

void clear_output(const convrig_call *call)
{
    memset(call->y, 0,
           (size_t)y_elements(call->problem) *
               convrig_type_size(convrig_output_type(call->problem)));
}

void *keep_copy(plan_state *state, const void *tensor, size_t bytes, bool refresh)
{
    if (!state->kept) {
        state->kept = malloc(bytes);
        refresh = true;
    }
    if (state->kept && refresh)
        memcpy(state->kept, tensor, bytes);
    return state->kept;
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    const specimen *self = call->user;
    const convrig_problem *p = call->problem;
    if (self->takes && !self->takes(p)) {
        snprintf(plan->note, sizeof plan->note, "not this shape");
        return CONVRIG_UNSUPPORTED;
    }
    size_t terms =
        (size_t)(p->needs & CONVRIG_BACKWARD_WEIGHTS
                     ? p->n * p->p * p->q
                     : (p->needs & CONVRIG_FORWARD ? p->c : p->k) / p->groups * p->r * p->s);
    plan_state *state = plan->state = calloc(1, sizeof *state + 2 * terms * sizeof(float));
    if (!state)
        return CONVRIG_ERROR;
    state->x = (float *)(state + 1);
    state->w = state->x + terms;
    plan->math = self->math;
    plan->workspace_bytes = self->workspace_bytes;
    return CONVRIG_OK;
}

static convrig_status pack_weights(const convrig_call *call, convrig_plan *plan)
{
    ((const specimen *)call->user)->pack(call, plan->state);
    return CONVRIG_OK;
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    const specimen *self = call->user;
    plan_state *state = plan->state;
    if (self->extras & CONVRIG_SCALE)
        return fused_convolve(call, state) ? CONVRIG_OK : CONVRIG_ERROR;
    if (self->extras & ALL_KINDS)
        return scatter_convolve(call) ? CONVRIG_OK : CONVRIG_ERROR;
    if (self->run)
        self->run(call, state);
    else
        (call->problem->needs & CONVRIG_FORWARD ? plain_convolve : plain_gradient)(call, state);
    state->calls++;
    return CONVRIG_OK;
}

static void release(convrig_plan *plan)
{
    free(((plan_state *)plan->state)->kept);
    free(plan->state);
}

const specimen *specimen_at(size_t index)
{
    const specimen *const kinds[] = {logic_specimens,    precision_specimens,
                                     memory_specimens,   state_specimens,
                                     training_specimens, shortcut_specimens,
                                     call_specimens,     path_specimens,
                                     volume_specimens,   transposed_specimens,
                                     epilogue_specimens, eight_bit_specimens,
                                     right_specimens,    NULL};
    for (const specimen *const *kind = kinds; *kind; kind++)
        for (const specimen *each = *kind; each->name; each++)
            if (index-- == 0)
                return each;
    return NULL;
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static convrig_backend backend;
    const specimen *self = specimen_at(index);
    if (!self)
        return NULL;
    backend = (convrig_backend){
        .abi_version = CONVRIG_ABI_VERSION,
        .name = self->name,
        .takes = (self->dtypes ? self->dtypes : CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16) |
                 self->extras | (self->extras & BOTH_GRADIENTS ? 0 : CONVRIG_FORWARD) |
                 CONVRIG_BIAS | CONVRIG_GROUPS | CONVRIG_F32_OUTPUT |
                 (getenv("ZOO_TAKES_ACTIVATIONS") ? CONVRIG_ACTIVATIONS : 0),
        /* For plugins/host_device.c, which lets the device's guards meet the same faults. */
        .memory = getenv("ZOO_ON_DEVICE") ? CONVRIG_CUDA : CONVRIG_HOST,
        .prepare = prepare,
        .pack_weights = self->pack ? pack_weights : NULL,
        .run = run,
        .release = release,
        .user = self,
    };
    return &backend;
}
