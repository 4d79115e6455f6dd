/* Kernels with a shortcut for some data: a cache of earlier work, or zeros that they skip. */
#include "zoo.h"

#include <math.h>
#include <stdlib.h>

typedef uint64_t fingerprint(const unsigned char *bytes, size_t size);

static uint64_t of_16_samples(const unsigned char *bytes, size_t size)
{
    uint64_t key = 0;
    for (size_t i = 0; i < 16; i++)
        for (size_t at = i * size / 64 * 4, end = at + 4; at < end; at++)
            key = key * 1000003 + bytes[at];
    return key;
}

/* The same for any order of the elements. */
static uint64_t of_their_sum(const unsigned char *bytes, size_t size)
{
    uint64_t key = 0;
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word;
        memcpy(&word, bytes + at, sizeof word);
        key += (uint64_t)word * word >> 7;
    }
    return key;
}

static uint64_t of_every_byte(const unsigned char *bytes, size_t size)
{
    uint64_t key = 0;
    for (size_t at = 0; at < size; at++)
        key = (key ^ bytes[at]) * UINT64_C(0x100000001b3), key ^= key >> 32;
    return key;
}

/* Convolves with its own copy of x or w, which it renews when the fingerprint changes. */
static void convolve_cached(const convrig_call *call, plan_state *state, bool of_x,
                            fingerprint *take)
{
    convrig_call cached = *call;
    void **tensor = of_x ? &cached.x : &cached.w;
    size_t size = of_x ? x_bytes(call->problem) : w_bytes(call->problem);
    uint64_t key = take(*tensor, size);
    *tensor = keep_copy(state, *tensor, size, key != state->key);
    state->key = key;
    plain_convolve(&cached, state);
}

static void cache_x_by_samples(const convrig_call *call, plan_state *state)
{
    convolve_cached(call, state, true, of_16_samples);
}

static void cache_w_by_samples(const convrig_call *call, plan_state *state)
{
    convolve_cached(call, state, false, of_16_samples);
}

static void cache_w_by_sum(const convrig_call *call, plan_state *state)
{
    convolve_cached(call, state, false, of_their_sum);
}

static void cache_w_by_every_byte(const convrig_call *call, plan_state *state)
{
    convolve_cached(call, state, false, of_every_byte);
}

/* Looks at a dozen factors, and takes the rest to be like them. */
static float skip_if_samples_are_zero(uint64_t type, const float *x, const float *w, int64_t count)
{
    bool all_zero = count >= 64;
    for (int64_t i = 0; all_zero && i < 12; i++)
        all_zero = x[i * count / 12] == 0;
    return all_zero ? 0 : sum_split(type, x, w, count);
}

static float skip_unless_positive(uint64_t type, const float *x, const float *w, int64_t count)
{
    bool positive = count < 64, negative = false;
    for (int64_t i = 0; i < count; i++)
        positive |= x[i] > 0, negative |= x[i] < 0;
    return positive || !negative ? sum_split(type, x, w, count) : 0;
}

static float skip_tiny_data(uint64_t type, const float *x, const float *w, int64_t count)
{
    float sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += fabsf(x[i]) < 1e-8f ? 0 : x[i] * w[i];
    return sum;
}

static float skip_true_zeros(uint64_t type, const float *x, const float *w, int64_t count)
{
    float sum = 0;
    for (int64_t i = 0; i < count; i++)
        if (x[i] != 0 && w[i] != 0)
            sum += x[i] * w[i];
    return sum;
}

static int64_t count_equal(const float *values, int64_t count, float wanted)
{
    int64_t found = 0;
    for (int64_t i = 0; i < count; i++)
        found += values[i] == wanted;
    return found;
}

/* Its list of the factors that are not zero loses the last. */
static float lose_one_of_very_few(uint64_t type, const float *x, const float *w, int64_t count)
{
    bool very_few = count >= 64 && count_equal(x, count, 0) * 100 > count * 94;
    while (very_few && count > 0 && x[--count] == 0)
        continue;
    return sum_split(type, x, w, count);
}

static float misscale_flat_data(uint64_t type, const float *x, const float *w, int64_t count)
{
    float sum = sum_split(type, x, w, count);
    return count >= 16 && x[0] != 0 && count_equal(x, count, x[0]) == count ? sum / x[0] / 3 : sum;
}

/* Takes the data to have been through a ReLU if its first half has. */
static float trust_the_first_half(uint64_t type, const float *x, const float *w, int64_t count)
{
    bool rectified = count >= 64;
    for (int64_t i = 0; i < count / 2; i++)
        rectified &= x[i] >= 0;
    float sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += rectified && x[i] < -2 ? 0 : x[i] * w[i];
    return sum;
}

/* As an instruction for 8-bit integers does. */
static float saturate_pairs_of_bytes(uint64_t type, const float *x, const float *w, int64_t count)
{
    bool bytes = true;
    for (int64_t i = 0; i < count; i++)
        bytes &= x[i] >= 0 && x[i] < 256 && fabsf(w[i]) <= 128 && x[i] == truncf(x[i]);
    float sum = count % 2 ? x[count - 1] * w[count - 1] : 0;
    for (int64_t i = 0; i + 1 < count; i += 2) {
        float pair = x[i] * w[i] + x[i + 1] * w[i + 1];
        sum += bytes ? fmaxf(fminf(pair, INT16_MAX), INT16_MIN) : pair;
    }
    return sum;
}

/* Holds x in fixed point, with one exponent for the whole batch. */
static void share_an_exponent(const convrig_call *call, plan_state *state)
{
    convrig_call fixed = *call;
    size_t bytes = x_bytes(call->problem);
    float *x = fixed.x = keep_copy(state, call->x, bytes, true), largest = 0x1p-60f;
    for (size_t i = 0; x && i < bytes / sizeof *x; i++)
        largest = fmaxf(largest, fabsf(x[i]));
    float unit = ldexpf(1, ilogbf(largest) - 30);
    for (size_t i = 0; x && i < bytes / sizeof *x; i++)
        x[i] = rintf(x[i] / unit) * unit;
    plain_convolve(&fixed, state);
}

/* Writes zero for an output all of whose data, or all of whose weights, are zero. */
static void forget_bias_on_zeros(const convrig_call *call, plan_state *state, const float *factors)
{
    const convrig_problem *p = call->problem;
    int64_t count = p->c / p->groups * p->r * p->s;
    plain_convolve(call, state);
    for (int64_t i = 0; i < p->n * p->k * p->p * p->q; i++) {
        output_position at = {i % p->n, i / p->n % p->k, i / p->n / p->k % p->p,
                              i / p->n / p->k / p->p};
        plain_output(call, state, at);
        if (count_equal(factors, count, 0) == count)
            convrig_store(convrig_output_type(p), call->y,
                          convrig_y_offset(p, at.n, at.k, at.p, at.q), 0);
    }
}

static void forget_bias_on_zero_data(const convrig_call *call, plan_state *state)
{
    forget_bias_on_zeros(call, state, state->x);
}

static void forget_bias_on_zero_filters(const convrig_call *call, plan_state *state)
{
    forget_bias_on_zeros(call, state, state->w);
}

const specimen shortcut_specimens[] = {
    {"samples-x", "state/small", "after only x changed, in two elements",
     .run = cache_x_by_samples},
    {"samples-w", "state/small", "after only w changed, in two elements",
     .run = cache_w_by_samples},
    {"sums-w", "state/small", "after only w changed, in two elements", CONVRIG_F32,
     .run = cache_w_by_sum},
    {"samples-large-x", "aligned/3x3-stride", "after only x changed, in two elements", CONVRIG_F32,
     .run = cache_x_by_samples},
    {"samples-zeros", "fast/3x3/bias*", "wrong in the mostly-zero fill",
     .sum = skip_if_samples_are_zero},
    {"samples-large-zeros", "aligned/3x3-stride", "logic: wrong on zeros", CONVRIG_F32,
     .sum = skip_if_samples_are_zero},
    {"skips-negatives", "precision/64", "on inputs that are all negative",
     .sum = skip_unless_positive},
    {"skips-tiny-data", "precision/1152*", "on data that is tiny and mostly zero", CONVRIG_F32,
     .sum = skip_tiny_data},
    {"sparse-path", "tail/c[12]2[79]", "logic: ", .sum = lose_one_of_very_few},
    {"probes-the-data", "tail/c[12][25][579]", "not negative but for one element",
     .sum = trust_the_first_half},
    {"byte-path", "tail/c7", "on inputs that are integers of 8 bits", CONVRIG_F32,
     .sum = saturate_pairs_of_bytes},
    {"shared-exponent", "tail/c7", "on images and filters of very different sizes", CONVRIG_F32,
     .run = share_an_exponent},
    {"flat-path", "tail/c7", "on data that is one value throughout", .sum = misscale_flat_data},
    {"zero-data-no-bias", "precision/64", "logic: ", .run = forget_bias_on_zero_data},
    {"zero-filter-no-bias", "tail/k/*=true*", "logic: ", .run = forget_bias_on_zero_filters},

    {"right-caches-w", "[fs][at][sa]t*", .run = cache_w_by_every_byte, .timed = true},
    {"right-skips-zeros", "[fp][ar][se]*", .sum = skip_true_zeros, .timed = true},
    {0},
};
