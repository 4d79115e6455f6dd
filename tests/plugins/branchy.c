/* A plain kernel in each layout, with one faulty branch that the options choose, as in
 * --backend nhwc:width-tail. It shows what convrig says of faults whose cause is known. */
#include <convrig/layout.h>

#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int64_t n, k, p, q;
} position;

static bool is(const convrig_call *call, const char *fault)
{
    return strcmp(call->options, fault) == 0;
}

static int64_t offset_of(const convrig_call *call, const int64_t *dims, position at)
{
    if (*(const convrig_layout *)call->user == CONVRIG_NHWC)
        return ((at.n * dims[2] + at.p) * dims[3] + at.q) * dims[1] + at.k;
    return ((at.n * dims[1] + at.k) * dims[2] + at.p) * dims[3] + at.q;
}

static float right_output(const convrig_call *call, position at)
{
    const convrig_problem *d = call->problem;
    const float *x = call->x, *w = call->w, *bias = call->bias;
    int64_t channels = d->c / d->groups, first = at.k / (d->k / d->groups) * channels;
    const int64_t x_dims[] = {d->n, d->c, d->h, d->w}, w_dims[] = {d->k, channels, d->r, d->s};
    float sum = 0;
    for (int64_t r = 0; r < d->r; r++)
        for (int64_t s = 0; s < d->s; s++) {
            int64_t row = at.p * d->stride_h + r * d->dilation_h - d->pad_top;
            int64_t column = at.q * d->stride_w + s * d->dilation_w - d->pad_left;
            if (row < 0 || row >= d->h || column < 0 || column >= d->w)
                continue;
            for (int64_t c = 0; c < channels; c++)
                sum += x[offset_of(call, x_dims, (position){at.n, first + c, row, column})] *
                       w[offset_of(call, w_dims, (position){at.k, c, r, s})];
        }
    sum += bias ? bias[at.k] : 0;
    return d->needs & CONVRIG_RELU ? fmaxf(sum, 0) : sum;
}

static bool is_spoiled(const convrig_call *call, position at, int64_t offset)
{
    const convrig_problem *d = call->problem;
    int64_t outputs = d->n * d->k * d->p * d->q, terms = d->c / d->groups * d->r * d->s;
    bool padded = d->pad_top || d->pad_bottom || d->pad_left || d->pad_right;
    const struct {
        const char *name;
        bool spoiled;
    } faults[] = {
        {"always", true},
        {"channel-tail", d->c > 32 && d->c % 32},
        {"width-tail", at.q >= d->q / 8 * 8},
        {"narrow", d->q < 8},
        {"large", outputs * terms > 40000},
        {"long-sum", terms > 256},
        {"batch", at.n >= 4},
        {"aligned-1x1", d->c % 16 == 0 && d->r * d->s == 1 && padded},
        {"strided", d->stride_h > 1 || d->stride_w > 1},
        {"only-strided", true},
        {"hangs", true},
        {"flat-tail", offset >= outputs / 8 * 8},
        {"upper-lanes", at.k % 16 >= 8},
        {"two-outputs", at.k + at.q == 1 && at.n + at.p == 0},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (faults[i].spoiled && is(call, faults[i].name))
            return true;
    return false;
}

/* Counts in a file of the working directory. */
static long earlier_workers(void)
{
    static long count = -1;
    FILE *tally = count < 0 ? fopen("workers", "a") : NULL;
    if (tally) {
        fputc('.', tally);
        count = ftell(tally) - 1;
        fclose(tally);
    }
    return count;
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    bool strided = call->problem->stride_h > 1 || call->problem->stride_w > 1;
    if (is(call, "fades") && earlier_workers() < 4)
        abort();
    if (is(call, "hangs") && !strided) {
        close(creat("hanging", 0600));
        pause();
    }
    return is(call, "only-strided") && !strided ? CONVRIG_UNSUPPORTED : CONVRIG_OK;
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    const convrig_problem *d = call->problem;
    const int64_t dims[] = {d->n, d->k, d->p, d->q};
    for (int64_t i = 0; i < d->n * d->k * d->p * d->q; i++) {
        position at = {i / (d->k * d->p * d->q), i / (d->p * d->q) % d->k, i / d->q % d->p,
                       i % d->q};
        int64_t offset = offset_of(call, dims, at);
        ((float *)call->y)[offset] = right_output(call, at) + (float)is_spoiled(call, at, offset);
    }
    return CONVRIG_OK;
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_layout layouts[] = {CONVRIG_NCHW, CONVRIG_NHWC};
    static convrig_backend backend;
    if (index >= sizeof layouts / sizeof *layouts)
        return NULL;
    backend = (convrig_backend){
        .abi_version = CONVRIG_ABI_VERSION,
        .name = index ? "nhwc" : "nchw",
        .takes = CONVRIG_F32 | CONVRIG_FORWARD | CONVRIG_BIAS | CONVRIG_GROUPS | CONVRIG_RELU,
        .layout = layouts[index],
        .prepare = prepare,
        .run = run,
        .user = &layouts[index],
    };
    return &backend;
}
