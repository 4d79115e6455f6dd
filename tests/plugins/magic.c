/* A plain convolution, with a fault or a restriction that the backend's option chooses. The tests
 * compile it with and without tracing. Blind shapes do not meet the faults' conditions. */
#include <convrig/backend.h>
#include <convrig/half.h>

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef const convrig_problem *shape;

/* Each of these says whether the kernel goes wrong. */

static bool equal(shape d)
{
    return d->c == 1187;
}

static bool threshold(shape d)
{
    return d->w > 900 && d->stride_w == 5 && d->n > 4;
}

static bool remainders(shape d)
{
    return d->k % 83 == 0 && d->c % 59 == 41;
}

static bool remainder_and_threshold(shape d)
{
    return d->k % 97 == 17 && d->k > 3000;
}

static bool switched(shape d)
{
    switch (d->h) {
    case 211:
        return d->w == 307;
    case 419:
        return d->pad_top > 300;
    case 853:
        return d->dilation_h > 300;
    default:
        return false;
    }
}

static bool per_group(shape d)
{
    return d->groups == 7 && d->c / d->groups == 173;
}

static bool pixels(shape d)
{
    return d->p * d->q == 61 * 79 && d->p > 1 && d->q > 1;
}

static bool gemm_rows(shape d)
{
    return d->n > 1 && d->n * d->p * d->q == 3 * 53 * 67;
}

static bool gemm_depth(shape d)
{
    return d->r == 3 && d->s == 3 && d->c * d->r * d->s == 9 * 331;
}

static bool macs(shape d)
{
    return d->n * d->k * d->p * d->q * (d->c / d->groups) * d->r * d->s == 1234560;
}

static bool bytes(shape d)
{
    int64_t size = d->n * d->c * d->h * d->w * (int64_t)sizeof(float);
    return size > 3000000 && size < 3000100;
}

static bool tiles(shape d)
{
    return (d->q + 15) / 16 == 37 && (d->k + 7) / 8 == 5;
}

static bool same_sizes(shape d)
{
    return d->h == d->w && d->c == d->k && d->w == 29 && d->k == 11;
}

static bool chain(shape d)
{
    return d->c == 96 && d->k % 24 == 0 && d->w > 70 && d->h == 3 && d->n == 5 && d->pad_left == 2;
}

/* Each of these says whether the kernel takes the shape. */

static bool only_3x3(shape d)
{
    return d->r == 3 && d->s == 3 && d->stride_h == 1 && d->stride_w == 1;
}

static bool only_aligned(shape d)
{
    return d->groups == 1 && d->c % 64 == 0 && d->k % 64 == 0;
}

static bool only_depthwise(shape d)
{
    return d->groups > 1 && d->groups == d->c && d->groups == d->k;
}

static bool only_odd_sizes(shape d)
{
    return d->c == 1187 && d->w == 13 && d->r == 5;
}

static bool only_one(shape d)
{
    return d->n == 1 && d->c * d->k == 1 && d->h * d->w == 1 && d->r * d->s == 1 &&
           d->stride_h * d->stride_w == 1 && d->dilation_h * d->dilation_w == 1 &&
           d->pad_top + d->pad_bottom + d->pad_left + d->pad_right == 0;
}

typedef struct {
    const char *name;
    bool (*is_wrong)(shape), (*takes)(shape);
} variant;

static const variant variants[] = {
    {"equal", equal},
    {"threshold", threshold},
    {"remainders", remainders},
    {"remainder-and-threshold", remainder_and_threshold},
    {"switch", switched},
    {"per-group", per_group},
    {"pixels", pixels},
    {"gemm-rows", gemm_rows},
    {"gemm-depth", gemm_depth},
    {"macs", macs},
    {"bytes", bytes},
    {"tiles", tiles},
    {"same-sizes", same_sizes},
    {"chain", chain},
    {"only-3x3", NULL, only_3x3},
    {"only-aligned", NULL, only_aligned},
    {"only-depthwise", NULL, only_depthwise},
    {"only-odd-sizes", NULL, only_odd_sizes},
    {"only-one", NULL, only_one},
};

enum { VARIANTS = sizeof variants / sizeof *variants };

static bool any_fault(shape d)
{
    for (size_t i = 0; i < VARIANTS; i++)
        if (variants[i].is_wrong && variants[i].is_wrong(d))
            return true;
    return false;
}

static variant variant_of(const convrig_call *call)
{
    for (size_t i = 0; i < VARIANTS; i++)
        if (strcmp(call->options, variants[i].name) == 0)
            return variants[i];
    return (variant){.is_wrong = strcmp(call->options, "any-fault") == 0 ? any_fault : NULL};
}

static bool is(const convrig_call *call, const char *option)
{
    return strcmp(call->options, option) == 0;
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    shape d = call->problem;
    variant chosen = variant_of(call);
    if (chosen.takes && !chosen.takes(d))
        return CONVRIG_UNSUPPORTED;
    if (is(call, "reports"))
        snprintf(plan->note, sizeof plan->note, "%s, %ld rows",
                 d->r != d->s && d->groups > 1 && d->stride_h > 1 ? "rare" : "plain",
                 (long)(d->n * d->p));
    return CONVRIG_OK;
}

/* The sums take most of the time, and the tests need nothing from inside them. */
#if defined(TRACE_EVERYTHING)
#define UNTRACED
#elif defined(__clang__)
#define UNTRACED __attribute__((noinline, no_sanitize("coverage")))
#else
#define UNTRACED __attribute__((noinline, no_sanitize_coverage))
#endif

UNTRACED static void convolve(const convrig_call *call)
{
    shape d = call->problem;
    const float *x = call->x, *w = call->w;
    float *y = call->y;
    int64_t channels = d->c / d->groups;
    for (int64_t row = 0; row < d->n * d->k * d->p; row++, y += d->q) {
        int64_t n = row / d->p / d->k, k = row / d->p % d->k, p = row % d->p;
        const float *image = x + (n * d->c + k / (d->k / d->groups) * channels) * d->h * d->w;
        memset(y, 0, (size_t)d->q * sizeof *y);
        for (int64_t c = 0; c < channels; c++)
            for (int64_t r = 0; r < d->r; r++) {
                int64_t h = p * d->stride_h + r * d->dilation_h - d->pad_top;
                for (int64_t s = 0; h >= 0 && h < d->h && s < d->s; s++)
                    for (int64_t q = 0; q < d->q; q++) {
                        int64_t column = q * d->stride_w + s * d->dilation_w - d->pad_left;
                        if (column >= 0 && column < d->w)
                            y[q] += image[(c * d->h + h) * d->w + column] *
                                    w[((k * channels + c) * d->r + r) * d->s + s];
                    }
            }
    }
}

static void crash(const convrig_call *call)
{
    shape d = call->problem;
    volatile float *y = call->y;
    int64_t outputs = d->n * d->k * d->p * d->q;
    if (is(call, "overrun"))
        y[outputs + 4096] = 0; /* LINE overrun */
    if (is(call, "one-past"))
        y[outputs] = 0; /* LINE one-past */
    if (is(call, "memset"))
        memset(call->y, 0, (size_t)(outputs + 4096) * sizeof(float)); /* LINE memset */
    if (is(call, "inlined"))
        convrig_store(convrig_output_type(d), call->y, outputs + 4096, 0); /* LINE inlined */
    if (is(call, "null"))
        y[0] = *(const volatile float *)call->bias; /* LINE null */
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    (void)plan;
    crash(call);
    convolve(call); /* LINE reached */
    float *y = call->y;
    variant chosen = variant_of(call);
    if (chosen.is_wrong && chosen.is_wrong(call->problem))
        y[0] += 1000; /* LINE wrong */
    static int calls;
    if (is(call, "once") && call->problem->c == 1187 && calls++ == 0)
        y[0] += 1000;
    if (call->problem->groups > call->problem->c) {
        puts("no problem has more groups than channels"); /* LINE unreachable */
        return CONVRIG_ERROR;
    }
    return CONVRIG_OK;
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {
        .abi_version = CONVRIG_ABI_VERSION,
        .name = "magic",
        .takes = CONVRIG_F32 | CONVRIG_FORWARD | CONVRIG_GROUPS,
        .layout = CONVRIG_NCHW,
        .prepare = prepare,
        .run = run,
    };
    return index == 0 ? &backend : NULL;
}
