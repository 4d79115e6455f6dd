/* A plug-in as a user of ABI 1 would write it. Its backends share one naive convolution.
 *
 *     -DNAME='"nchw"'   the first backend's name
 *     -DONLY_FIRST      leaves out the others
 *     -DWRONG=3         the batch that it gets wrong
 *     -DREFUSED=3       the batch that it does not take
 *
 * It hangs on the batch in the variable HANGING_BATCH. */
#include <convrig/backend.h>
#include <convrig/half.h>
#include <convrig/layout.h>

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef NAME
#define NAME "nchw"
#endif
#ifndef WRONG
#define WRONG 0
#endif
#ifndef REFUSED
#define REFUSED 0
#endif

#define TYPES (CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16)
#define DIRECTIONS (CONVRIG_FORWARD | CONVRIG_BACKWARD_DATA | CONVRIG_BACKWARD_WEIGHTS)
#define ALL (TYPES | DIRECTIONS | CONVRIG_BIAS | CONVRIG_RELU | CONVRIG_GROUPS | CONVRIG_F32_OUTPUT)

/* Under the tests' virtual clock, a call takes as long as the library says. */
__attribute__((weak)) void virtual_clock_advance(int64_t microseconds);
int library_cost(void);

typedef struct {
    convrig_problem problem;
    float bias[]; /* copied by pack_weights */
} plan_state;

typedef struct {
    int64_t x, w, y;
} offsets;

static int64_t dense(convrig_layout layout, int64_t outer, int64_t channel, int64_t channels,
                     int64_t pixel, int64_t pixels)
{
    return layout == CONVRIG_NCHW ? (outer * channels + channel) * pixels + pixel
                                  : (outer * pixels + pixel) * channels + channel;
}

static int64_t y_offset(convrig_layout layout, const convrig_problem *d, int64_t n, int64_t k,
                        int64_t pixel)
{
    return layout == CONVRIG_NC1HWC0 ? convrig_y_offset(d, n, k, pixel / d->q, pixel % d->q)
                                     : dense(layout, n, k, d->k, pixel, d->p * d->q);
}

static int64_t output_elements(convrig_layout layout, const convrig_problem *d)
{
    int64_t lanes = layout == CONVRIG_NC1HWC0 ? CONVRIG_C0 : 1;
    int64_t c = (d->c + lanes - 1) / lanes * lanes, k = (d->k + lanes - 1) / lanes * lanes;
    int64_t group_c = (d->c / d->groups + lanes - 1) / lanes * lanes;
    return d->needs & CONVRIG_FORWARD         ? d->n * k * d->p * d->q
           : d->needs & CONVRIG_BACKWARD_DATA ? d->n * c * d->h * d->w
                                              : k * group_c * d->r * d->s;
}

static void add_product(const convrig_call *call, offsets at, float *sums)
{
    uint64_t needs = call->problem->needs, type = convrig_input_type(call->problem);
    if (needs & CONVRIG_FORWARD)
        sums[at.y] += convrig_load(type, call->x, at.x) * convrig_load(type, call->w, at.w);
    else if (needs & CONVRIG_BACKWARD_DATA)
        sums[at.x] += convrig_load(type, call->y, at.y) * convrig_load(type, call->w, at.w);
    else
        sums[at.w] += convrig_load(type, call->x, at.x) * convrig_load(type, call->y, at.y);
}

/* The products that involve one element of y. */
static void add_window(const convrig_call *call, convrig_layout layout, int64_t n, int64_t k,
                       int64_t pixel, float *sums)
{
    const convrig_problem *d = call->problem;
    int64_t channels = d->c / d->groups, first = k / (d->k / d->groups) * channels;
    offsets at = {.y = y_offset(layout, d, n, k, pixel)};
    for (int64_t tap = 0; tap < d->r * d->s; tap++) {
        int64_t r = tap / d->s, h = pixel / d->q * d->stride_h + r * d->dilation_h - d->pad_top;
        int64_t s = tap % d->s, w = pixel % d->q * d->stride_w + s * d->dilation_w - d->pad_left;
        if (h < 0 || h >= d->h || w < 0 || w >= d->w)
            continue;
        for (int64_t c = 0; c < channels; c++) {
            bool blocked = layout == CONVRIG_NC1HWC0;
            at.x = blocked ? convrig_x_offset(d, n, first + c, h, w)
                           : dense(layout, n, first + c, d->c, h * d->w + w, d->h * d->w);
            at.w = blocked ? convrig_w_offset(d, k, c, r, s)
                           : dense(layout, k, c, channels, tap, d->r * d->s);
            add_product(call, at, sums);
        }
    }
}

static void convolve(const convrig_call *call, convrig_layout layout, const float *bias,
                     float *sums)
{
    const convrig_problem *d = call->problem;
    int64_t count = output_elements(layout, d);
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (int64_t n = 0; n < d->n; n++)
        for (int64_t k = 0; k < d->k; k++)
            for (int64_t pixel = 0; pixel < d->p * d->q; pixel++) {
                add_window(call, layout, n, k, pixel, sums);
                if (d->needs & CONVRIG_BIAS)
                    sums[y_offset(layout, d, n, k, pixel)] += bias[k];
            }
    sums[0] += d->n == WRONG ? 1000 : 0;
    void *output = d->needs & CONVRIG_FORWARD         ? call->y
                   : d->needs & CONVRIG_BACKWARD_DATA ? call->x
                                                      : call->w;
    for (int64_t i = 0; i < count; i++)
        convrig_store(convrig_output_type(d), output, i,
                      d->needs & CONVRIG_RELU && sums[i] < 0 ? 0 : sums[i]);
}

static int64_t output_size(int64_t padded, int64_t taps, int64_t dilation, int64_t stride)
{
    return (padded - (taps - 1) * dilation - 1) / stride + 1;
}

static bool is_of_abi_1(const convrig_problem *d)
{
    return !(d->needs & ~ALL) && __builtin_popcountll(d->needs & TYPES) == 1 &&
           __builtin_popcountll(d->needs & DIRECTIONS) == 1 &&
           d->p ==
               output_size(d->h + d->pad_top + d->pad_bottom, d->r, d->dilation_h, d->stride_h) &&
           d->q == output_size(d->w + d->pad_left + d->pad_right, d->s, d->dilation_w, d->stride_w);
}

/* Takes nothing. Its reason is every word of the problem, as it lies in memory. */
static convrig_status describe(const convrig_call *call, convrig_plan *plan)
{
    uint64_t words[sizeof *call->problem / sizeof(uint64_t)];
    memcpy(words, call->problem, sizeof words);
    for (size_t i = 0, used = 0; i < sizeof words / sizeof *words; i++)
        used += (size_t)snprintf(plan->note + used, sizeof plan->note - used, "%s%" PRIx64,
                                 i ? " " : "", words[i]);
    return is_of_abi_1(call->problem) ? CONVRIG_UNSUPPORTED : CONVRIG_ERROR;
}

static convrig_layout layout_of(const convrig_call *call)
{
    return *(const convrig_layout *)call->user;
}

static convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    const convrig_problem *d = call->problem;
    if (d->n == REFUSED || strcmp(call->options, "away") == 0)
        return d->n == REFUSED ? CONVRIG_UNSUPPORTED : CONVRIG_UNAVAILABLE;
    if (!is_of_abi_1(d) || plan->state || plan->workspace_bytes || plan->math || *plan->note)
        return CONVRIG_ERROR;
    plan_state *state = malloc(sizeof *state + (size_t)d->k * sizeof(float));
    state->problem = *d;
    plan->state = state;
    plan->workspace_bytes = (size_t)output_elements(layout_of(call), d) * sizeof(float);
    plan->math = (uint32_t)atoi(call->options);
    snprintf(plan->note, sizeof plan->note, "naive on %d threads", call->threads);
    return CONVRIG_OK;
}

static convrig_status pack_weights(const convrig_call *call, convrig_plan *plan)
{
    plan_state *state = plan->state;
    for (int64_t k = 0; call->bias && k < call->problem->k; k++)
        state->bias[k] = convrig_load(convrig_input_type(call->problem), call->bias, k);
    return CONVRIG_OK;
}

static convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    const plan_state *state = plan->state;
    const char *hanging = getenv("HANGING_BATCH");
    if (hanging && atoi(hanging) == call->problem->n)
        pause();
    if (memcmp(call->problem, &state->problem, sizeof state->problem) != 0)
        return CONVRIG_ERROR;
    if (virtual_clock_advance)
        virtual_clock_advance(library_cost());
    convolve(call, layout_of(call), state->bias, call->workspace);
    return CONVRIG_OK;
}

static void release(convrig_plan *plan)
{
    free(plan->state);
}

static convrig_status run_unprepared(const convrig_call *call, convrig_plan *plan)
{
    (void)plan;
    float *sums = malloc((size_t)output_elements(CONVRIG_NC1HWC0, call->problem) * sizeof *sums);
    convolve(call, CONVRIG_NC1HWC0, NULL, sums);
    free(sums);
    return CONVRIG_OK;
}

/* A harness that reads a field from after ABI 1 crashes on this copy. */
static const convrig_backend *before_a_guard_page(const convrig_backend *backend)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + page, page, PROT_NONE);
    return memcpy(pages + page - sizeof *backend, backend, sizeof *backend);
}

const convrig_backend *convrig_backend_at(size_t index)
{
    static const convrig_layout nchw = CONVRIG_NCHW, nhwc = CONVRIG_NHWC, blocked = CONVRIG_NC1HWC0;
    static const convrig_backend backends[] = {
        {1, NAME, ALL, CONVRIG_NCHW, CONVRIG_HOST, prepare, pack_weights, run, release, &nchw},
        {1, "nhwc", ALL, CONVRIG_NHWC, CONVRIG_HOST, prepare, pack_weights, run, release, &nhwc},
        {1, "blocked", ALL, CONVRIG_NC1HWC0, CONVRIG_HOST, prepare, pack_weights, run, release,
         &blocked},
        {1, "every-bit", UINT64_MAX, CONVRIG_NCHW, CONVRIG_HOST, prepare, pack_weights, run,
         release, &nchw},
        {.abi_version = 1,
         .name = "smallest",
         .takes = CONVRIG_F32 | CONVRIG_FORWARD,
         .run = run_unprepared},
        {.abi_version = 1,
         .name = "describe",
         .takes = UINT64_MAX,
         .prepare = describe,
         .run = run},
    };
#ifdef ONLY_FIRST
    size_t count = 1;
#else
    size_t count = sizeof backends / sizeof *backends;
#endif
    return index < count ? before_a_guard_page(&backends[index]) : NULL;
}
