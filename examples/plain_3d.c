/* 3D and transposed convolution, and so plain 2D too, in f32 and NCDHW.
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags convrig) plain_3d.c -o plain_3d.so
 *     convrig verify edge --plugin ./plain_3d.so --filter '3d*' --filter 'transposed*' */
#include <convrig/backend.h>

#include <stdbool.h>

typedef struct {
    int64_t input, stride, dilation, pad;
} axis;

/* The input that this tap joins to this output, or -1 if there is none. */
static int64_t input_at(axis along, bool transposed, int64_t output, int64_t tap)
{
    int64_t input = output * along.stride + tap * along.dilation - along.pad;
    if (transposed) {
        int64_t strides = output + along.pad - tap * along.dilation;
        input = strides % along.stride ? -1 : strides / along.stride;
    }
    return input >= 0 && input < along.input ? input : -1;
}

static float output(const convrig_call *call, int64_t n, int64_t k, int64_t o, int64_t p, int64_t q)
{
    const convrig_problem *d = call->problem;
    const axis depth = {d->d, d->stride_d, d->dilation_d, d->pad_front};
    const axis height = {d->h, d->stride_h, d->dilation_h, d->pad_top};
    const axis width = {d->w, d->stride_w, d->dilation_w, d->pad_left};
    bool transposed = d->needs & CONVRIG_TRANSPOSED;
    int64_t channels = d->c / d->groups, filters = d->k / d->groups, first = k / filters * channels;
    int64_t voxels = d->d * d->h * d->w, taps = d->t * d->r * d->s;
    const float *x = (const float *)call->x + (n * d->c + first) * voxels, *bias = call->bias;
    /* The weights are [K][C/groups], or [C][K/groups] if transposed. */
    const float *w =
        (const float *)call->w + (transposed ? first * filters + k % filters : k * channels) * taps;
    int64_t channel_step = transposed ? filters * taps : taps;
    float sum = 0;
    for (int64_t t = 0; t < d->t; t++) {
        int64_t slice = input_at(depth, transposed, o, t);
        for (int64_t r = 0; slice >= 0 && r < d->r; r++) {
            int64_t row = input_at(height, transposed, p, r);
            for (int64_t s = 0; row >= 0 && s < d->s; s++) {
                int64_t column = input_at(width, transposed, q, s);
                for (int64_t c = 0; column >= 0 && c < channels; c++)
                    sum += x[c * voxels + (slice * d->h + row) * d->w + column] *
                           w[c * channel_step + (t * d->r + r) * d->s + s];
            }
        }
    }
    return bias ? sum + bias[k] : sum;
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    (void)plan;
    const convrig_problem *d = call->problem;
    float *y = call->y;
    for (int64_t n = 0; n < d->n; n++)
        for (int64_t k = 0; k < d->k; k++)
            for (int64_t o = 0; o < d->o; o++)
                for (int64_t p = 0; p < d->p; p++)
                    for (int64_t q = 0; q < d->q; q++)
                        *y++ = output(call, n, k, o, p, q);
    return CONVRIG_OK;
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {
        .abi_version = CONVRIG_ABI_VERSION,
        .name = "plain-3d",
        .takes = CONVRIG_F32 | CONVRIG_FORWARD | CONVRIG_BIAS | CONVRIG_GROUPS | CONVRIG_3D |
                 CONVRIG_TRANSPOSED,
        .layout = CONVRIG_NCHW,
        .run = run,
    };
    return index == 0 ? &backend : NULL;
}
