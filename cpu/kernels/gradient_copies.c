/* The copies before and after the products of the weight gradient, and the table of its loops. */
#include "kernels/gradient.h"
#include "kernels/vector.h"

#include <string.h>

/* Each source counts modulo LANES. */
SPECIALISED vector permuted(vector value, vector_mask sources)
{
#if defined(__AVX512F__)
    return _mm512_permutexvar_ps((__m512i)sources, value);
#elif defined(__AVX2__)
    return _mm256_permutevar8x32_ps(value, (__m256i)sources);
#else
    vector made = {0};
    for (int lane = 0; lane < LANES; lane++)
        made[lane] = value[sources[lane] & (LANES - 1)];
    return made;
#endif
}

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
                value = permuted(value, sources);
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

/* Each store covers `lanes`, and the next overwrites what lies past the channels. */
SPECIALISED void interleave_lanes(uint64_t type, int lanes, const row_interleave *job)
{
    const row_interleave copy = *job;
    float *out = copy.out;
    for (int64_t column = copy.columns.begin; column < copy.columns.end; column++) {
        if (column < 0 || column >= copy.width) {
            memset(out, 0, (size_t)(copy.row_count * copy.channels) * sizeof(float));
            out += copy.row_count * copy.channels;
            continue;
        }
        for (int64_t row = 0; row < copy.row_count; row++, out += copy.channels) {
            UNROLLED
            for (int lane = 0; lane < lanes; lane += LANES) {
                vector value = {0};
                if (__builtin_expect(copy.rows[row] != NULL, 1))
                    value = load_as(type, copy.rows[row], column * CONVRIG_C0 + lane);
                memcpy(out + lane, &value, (size_t)min(lanes, LANES) * sizeof(float));
            }
        }
    }
}

/* Short stores seldom cross a cache line. */
static void interleave(uint64_t type, const row_interleave *job)
{
    if (job->channels <= 4)
        WITH_TYPE(interleave_lanes, type, 4, job);
    else
        WITH_TYPE(interleave_lanes, type, CONVRIG_C0, job);
}

static void add(float *to, const float *from, int64_t count)
{
    for (int64_t i = 0; i < count; i += LANES)
        store(to + i, load(to + i) + load(from + i));
}

SPECIALISED void store_filters_as(uint64_t type, const filter_store *job)
{
    const filter_store copy = *job;
    float gathered[CONVRIG_C0] = {0};
    int64_t to = 0;
    for (int64_t group = 0; group < copy.groups; group++)
        for (int64_t filter = 0; filter < copy.filters; filter++, to += CONVRIG_C0) {
            const float *sums = copy.sums + group * copy.group_stride + filter * copy.filter_stride;
            if (copy.channel_stride != 1) {
                NOT_UNROLLED
                for (int64_t channel = 0; channel < copy.channels; channel++)
                    gathered[channel] = sums[channel * copy.channel_stride];
                sums = gathered;
            }
            UNROLLED
            for (int lane = 0; lane < CONVRIG_C0; lane += LANES)
                store_as(type, copy.w, to + lane,
                         keep_lanes(load(sums + lane), copy.channels - lane));
        }
}

static void store_filters(uint64_t type, const filter_store *job)
{
    WITH_TYPE(store_filters_as, type, job);
}

const gradient_kernels ISA_NAME(gradient_kernels) = {
    .lanes = LANES,
    .sum_registers = SUM_REGISTERS,
    .outer_product = ISA_NAME(outer_product),
    .lanewise_product = ISA_NAME(lanewise_product),
    .widen = widen,
    .permute = permute,
    .interleave = interleave,
    .add = add,
    .store = store_filters,
};
