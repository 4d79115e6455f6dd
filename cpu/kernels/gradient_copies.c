/* The copies before and after the products of the weight gradient, and the table of its loops. */
#include "kernels/gradient.h"
#include "kernels/vector.h"

#include <string.h>

typedef enum { COPY, PERMUTE, PERMUTE_SOME } copy_kind;

SPECIALISED void copy_pixels(uint64_t type, copy_kind kind, const pixel_copy *job,
                             vector_mask sources)
{
    const pixel_copy copy = *job;
    const vector_mask taken = (sources >= 0) & (sources < LANES);
    for (const pixel_run *run = copy.runs.begin; run < copy.runs.end; run++) {
        const void *from = bytes_after(copy.from, run->vectors);
        float *to = (float *)bytes_after(copy.to, run->factors);
        for (int32_t left = run->pixels; left > 0; left--) {
            vector value = load_as(type, from, 0);
            if (kind != COPY)
                value = pick_lanes(value, sources);
            store(to, kind == PERMUTE_SOME ? choose(taken, value, load(to)) : value);
            from = bytes_after(from, copy.from_step);
            to = (float *)bytes_after(to, copy.to_step);
        }
    }
}

static void widen(uint64_t type, const pixel_copy *job)
{
    WITH_TYPE(copy_pixels, type, COPY, job, (vector_mask){0});
}

static void permute(uint64_t type, const pixel_copy *job, const int32_t *sources, bool first)
{
    vector_mask lanes;
    memcpy(&lanes, sources, sizeof lanes);
    if (first)
        WITH_TYPE(copy_pixels, type, PERMUTE, job, lanes);
    else
        WITH_TYPE(copy_pixels, type, PERMUTE_SOME, job, lanes);
}

SPECIALISED vector_bits high_half(const void *pixel)
{
    return (vector_bits)load_as(CONVRIG_BF16, pixel, 0);
}

static void pair_pixels(const pixel_copy *job)
{
    const pixel_copy copy = *job;
    vector_bits waiting = {0}; /* the last run's last pixel, if it opened a pair */
    int64_t end = 0;
    for (const pixel_run *run = copy.runs.begin; run < copy.runs.end; run++) {
        int64_t pixel = run->factors / CACHE_LINE;
        const void *from = bytes_after(copy.from, run->vectors);
        float *to = (float *)bytes_after(copy.to, pixel / 2 * copy.to_step);
        if (pixel % 2) {
            store(to, (vector)(high_half(from) | (pixel == end ? waiting : (vector_bits){0})));
            from = bytes_after(from, copy.from_step);
            to = (float *)bytes_after(to, copy.to_step);
        }
        end = pixel + run->pixels;
        for (pixel += pixel % 2; pixel + 1 < end; pixel += 2) {
            store(to,
                  (vector)(high_half(from) >> 16 | high_half(bytes_after(from, copy.from_step))));
            from = bytes_after(from, 2 * copy.from_step);
            to = (float *)bytes_after(to, copy.to_step);
        }
        if (pixel < end) {
            waiting = high_half(from) >> 16;
            store(to, (vector)waiting);
        }
    }
}

/* Each store is a whole vector, and the next overwrites what lies past the channels. */
SPECIALISED void interleave_vectors(uint64_t type, const row_interleave *job)
{
    const row_interleave copy = *job;
    float *out = copy.out;
    for (int64_t column = copy.columns.begin; column < copy.columns.end; column++)
        for (int64_t row = 0; row < copy.row_count; row++, out += copy.channels) {
            NOT_UNROLLED
            for (uint64_t c = 0; c < (uint64_t)copy.channels; c += LANES) {
                int64_t at = (int64_t)(c / CONVRIG_C0) * copy.block_stride + column * CONVRIG_C0 +
                             (int64_t)(c % CONVRIG_C0);
                vector value = {0};
                if (copy.rows[row])
                    value = load_as(type, copy.rows[row], at);
                store(out + c, value);
            }
        }
}

SPECIALISED void store_few(int channels, float *to, vector value)
{
    typedef float pair __attribute__((vector_size(8), aligned(4), may_alias));
    if (channels >= 2)
        *(pair *)to = (pair){value[0], value[1]};
    if (channels == 4)
        *(pair *)(to + 2) = (pair){value[2], value[3]};
    if (channels % 2)
        to[channels - 1] = value[channels - 1];
}

/* Exact stores may come in any order, so the inner loop can be the long one. */
SPECIALISED void interleave_few(uint64_t type, int channels, const row_interleave *job)
{
    const row_interleave copy = *job;
    const int64_t step = copy.row_count * channels;
    for (int64_t row = 0; row < copy.row_count; row++) {
        const void *from = copy.rows[row];
        float *out = copy.out + row * channels;
        for (int64_t column = copy.columns.begin; column < copy.columns.end; column++, out += step)
            if (from)
                store_few(channels, out, load_as(type, from, column * CONVRIG_C0));
            else
                store_few(channels, out, (vector){0});
    }
}

static void interleave(uint64_t type, const row_interleave *job)
{
    switch (job->channels) {
    case 1:
        WITH_TYPE(interleave_few, type, 1, job);
        break;
    case 2:
        WITH_TYPE(interleave_few, type, 2, job);
        break;
    case 3:
        WITH_TYPE(interleave_few, type, 3, job);
        break;
    case 4:
        WITH_TYPE(interleave_few, type, 4, job);
        break;
    default:
        WITH_TYPE(interleave_vectors, type, job);
    }
}

static void add(float *to, const float *from, int64_t count)
{
    for (int64_t i = 0; i < count; i += LANES)
        store(to + i, load(to + i) + load(from + i));
}

SPECIALISED vector_mask first_lanes(int64_t count)
{
    return (vector_mask)keep_lanes((vector) ~(vector_mask){0}, count);
}

/* The lanes after `count` are zeros. It blends, since a vector that was stored lane by lane is slow
 * to load. */
SPECIALISED vector gather(const float *first, int64_t stride, int64_t count)
{
    vector made = {0};
    NOT_UNROLLED
    for (int64_t lane = count - 1; lane >= 0; lane--)
        made = choose(first_lanes(lane + 1), broadcast(first + lane * stride), made);
    return made;
}

SPECIALISED void store_filters_as(uint64_t type, bool gathered, const filter_store *job)
{
    const filter_store copy = *job;
    vector_mask kept[BLOCK_VECTORS];
    for (int i = 0; i < BLOCK_VECTORS; i++)
        kept[i] = first_lanes(copy.channels - i * LANES);
    int64_t to = 0;
    for (int64_t group = 0; group < copy.groups; group++)
        for (int64_t filter = 0; filter < copy.filters; filter++, to += CONVRIG_C0) {
            const float *sums = copy.sums + group * copy.group_stride + filter * copy.filter_stride;
            UNROLLED
            for (int lane = 0; lane < CONVRIG_C0; lane += LANES) {
                vector value = {0};
                if (!gathered)
                    value = (vector)((vector_mask)load(sums + lane) & kept[lane / LANES]);
                else if (lane < copy.channels)
                    value = gather(sums + lane * copy.channel_stride, copy.channel_stride,
                                   min(copy.channels - lane, LANES));
                store_as(type, copy.w, to + lane, value);
            }
        }
}

static void store_filters(uint64_t type, const filter_store *job)
{
    if (job->channel_stride == 1)
        WITH_TYPE(store_filters_as, type, false, job);
    else
        WITH_TYPE(store_filters_as, type, true, job);
}

const gradient_kernels ISA_NAME(gradient_kernels) = {
    .lanes = LANES,
    .sum_registers = SUM_REGISTERS,
    .outer_product = ISA_NAME(outer_product),
    .lanewise_product = ISA_NAME(lanewise_product),
    .sliding_product = ISA_NAME(sliding_product),
    .widen = widen,
    .permute = permute,
    .pair = pair_pixels,
    .interleave = interleave,
    .add = add,
    .store = store_filters,
    .transform_x = ISA_NAME(transform_x),
    .transform_dy = ISA_NAME(transform_dy),
    .store_taps = ISA_NAME(store_taps),
};
