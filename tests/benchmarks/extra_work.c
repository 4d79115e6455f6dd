/* A threaded kernel for 1x1 filters that computes EXTRA_PERCENT of its output rows twice. Both
 * builds have the same instructions, so the extra work is all that tells them apart. BUILD_NUMBER
 * changes its bytes and nothing else. */
#include <convrig/backend.h>

#include <string.h>

enum { LONGEST_ROW = 1024 };

static volatile int extra_percent __attribute__((section(".data"))) = EXTRA_PERCENT;
static const int build_number __attribute__((used)) = BUILD_NUMBER;

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    const convrig_problem *d = call->problem;
    int pointwise = d->r * d->s * d->stride_h * d->stride_w == 1 && d->p == d->h && d->q == d->w;
    return pointwise && d->h * d->w <= LONGEST_ROW ? CONVRIG_OK : CONVRIG_UNSUPPORTED;
}

static void compute_plane(const convrig_call *call, int64_t plane)
{
    const convrig_problem *d = call->problem;
    int64_t pixels = d->h * d->w;
    const float *x = (const float *)call->x + plane / d->k * d->c * pixels;
    const float *w = (const float *)call->w + plane % d->k * d->c;
    float sums[LONGEST_ROW] __attribute__((aligned(64)));
    memset(sums, 0, (size_t)pixels * sizeof *sums);
    for (int64_t c = 0; c < d->c; c++)
        for (int64_t pixel = 0; pixel < pixels; pixel++)
            sums[pixel] += w[c] * x[c * pixels + pixel];
    memcpy((float *)call->y + plane * pixels, sums, (size_t)pixels * sizeof *sums);
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    int64_t extra = extra_percent;
#pragma omp parallel for num_threads(call->threads) schedule(static)
    for (int64_t plane = 0; plane < call->problem->n * call->problem->k; plane++) {
        int64_t times = 1 + (plane + 1) * extra / 100 - plane * extra / 100;
        for (int64_t done = 0; done < times; done++)
            compute_plane(call, plane);
    }
    return CONVRIG_OK;
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_backend backend = {.abi_version = CONVRIG_ABI_VERSION,
                                            .name = "extra-work",
                                            .takes = CONVRIG_F32 | CONVRIG_FORWARD,
                                            .layout = CONVRIG_NCHW,
                                            .prepare = prepare,
                                            .run = run};
    return index == 0 ? &backend : NULL;
}
