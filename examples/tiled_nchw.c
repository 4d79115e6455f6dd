/* A kernel with options to tune: it computes kt filters by qt output columns at a time.
 *
 *     cc -O2 -shared -fPIC -I"$(convrig --prefix)/include" tiled_nchw.c -o tiled.so
 *     convrig run resnet50 --batch 1 --plugin tiled.so --backend 'tiled:kt={1,8},qt={4,16}' */
#include <convrig/backend.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_SIDE = 32 };

typedef struct {
    int64_t filters, columns;
} tile_size;

/* The number after `key`, such as "kt=". */
static int64_t option(const char *options, const char *key, int64_t otherwise)
{
    const char *found = strstr(options, key);
    return found ? strtol(found + strlen(key), NULL, 10) : otherwise;
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    tile_size size = {option(call->options, "kt=", 4), option(call->options, "qt=", 8)};
    if (size.filters < 1 || size.filters > LARGEST_SIDE || size.columns < 1 ||
        size.columns > LARGEST_SIDE) {
        snprintf(plan->note, sizeof plan->note, "kt and qt must be 1 to %d", LARGEST_SIDE);
        return CONVRIG_ERROR;
    }
    plan->state = malloc(sizeof size);
    if (!plan->state)
        return CONVRIG_ERROR;
    *(tile_size *)plan->state = size;
    return CONVRIG_OK;
}

static void compute_tile(const convrig_call *call, tile_size size, int64_t n, int64_t k, int64_t p,
                         int64_t q)
{
    const convrig_problem *d = call->problem;
    const float *x = call->x, *w = call->w, *bias = call->bias;
    float *y = call->y, sums[LARGEST_SIDE][LARGEST_SIDE];
    memset(sums, 0, (size_t)size.columns * sizeof *sums);
    for (int64_t c = 0; c < d->c; c++)
        for (int64_t r = 0; r < d->r; r++)
            for (int64_t s = 0; s < d->s; s++)
                for (int64_t j = 0; j < size.columns; j++) {
                    int64_t row = p * d->stride_h + r * d->dilation_h - d->pad_top;
                    int64_t column = (q + j) * d->stride_w + s * d->dilation_w - d->pad_left;
                    if (row < 0 || row >= d->h || column < 0 || column >= d->w)
                        continue;
                    float input = x[((n * d->c + c) * d->h + row) * d->w + column];
                    for (int64_t i = 0; i < size.filters; i++)
                        sums[j][i] += input * w[(((k + i) * d->c + c) * d->r + r) * d->s + s];
                }
    for (int64_t i = 0; i < size.filters; i++)
        for (int64_t j = 0; j < size.columns; j++)
            y[((n * d->k + k + i) * d->p + p) * d->q + q + j] =
                sums[j][i] + (bias ? bias[k + i] : 0);
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    const convrig_problem *d = call->problem;
    const tile_size *whole = plan->state;
    for (int64_t n = 0; n < d->n; n++)
        for (int64_t k = 0; k < d->k; k += whole->filters)
            for (int64_t p = 0; p < d->p; p++)
                for (int64_t q = 0; q < d->q; q += whole->columns) {
                    tile_size size = {least(whole->filters, d->k - k),
                                      least(whole->columns, d->q - q)};
                    compute_tile(call, size, n, k, p, q);
                }
    return CONVRIG_OK;
}

static void release(convrig_plan *plan)
{
    free(plan->state);
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {
        .abi_version = CONVRIG_ABI_VERSION,
        .name = "tiled",
        .takes = CONVRIG_F32 | CONVRIG_FORWARD | CONVRIG_BIAS,
        .layout = CONVRIG_NCHW,
        .prepare = prepare,
        .run = run,
        .release = release,
    };
    return index == 0 ? &backend : NULL;
}
