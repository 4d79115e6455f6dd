/* The micro-kernel of the weight gradient, in each of its shapes. See gradient_tile. */
#include "kernels/gradient.h"
#include "kernels/vector.h"

/* What is known when a shape is compiled. */
typedef struct {
    int vectors, factors;
    bool lanewise;
    uint64_t type;
} form;

#define FOR_EACH_VECTOR(v)                                                                         \
    UNROLLED                                                                                       \
    for (int(v) = 0; (v) < is.vectors; (v)++)
#define FOR_EACH_FACTOR(f)                                                                         \
    UNROLLED                                                                                       \
    for (int(f) = 0; (f) < is.factors; (f)++)

SPECIALISED void prefetch_some(prefetch_queue *queue)
{
    line_range *lines = &queue->current;
    if (lines->next >= lines->end) {
        if (queue->waiting == queue->waiting_end)
            return;
        *lines = *queue->waiting++;
    }
    const char *next = lines->next;
    int64_t left = queue->lines_per_run;
    NOT_UNROLLED
    do {
        __builtin_prefetch(next, 0, 2);
        next = bytes_after(next, lines->step);
    } while (--left && next < lines->end);
    lines->next = next;
}

SPECIALISED void add_outer_product(form is, vector *sums, const void *const *vectors, int64_t at,
                                   const float *factors)
{
    vector row[OUTER_VECTORS];
    FOR_EACH_VECTOR (v)
        row[v] = load(bytes_after(vectors[v], at));
    FOR_EACH_FACTOR(f)
    {
        if (is.vectors == 1) {
            sums[f] = broadcast_multiply_add(factors + f, row[0], sums[f]);
            continue;
        }
        vector factor = broadcast(factors + f);
        FOR_EACH_VECTOR (v)
            sums[v * is.factors + f] = multiply_add(factor, row[v], sums[v * is.factors + f]);
    }
}

SPECIALISED void add_lanewise_product(form is, vector *sums, const void *const *vectors, int64_t at,
                                      const float *factors, uint32_t taps)
{
    FOR_EACH_VECTOR (v) {
        if (!(taps >> v & 1))
            continue;
        vector input = load_as(is.type, bytes_after(vectors[v], at), 0);
        FOR_EACH_FACTOR(f)
        sums[v * is.factors + f] += input * load(factors + f * LANES);
    }
}

SPECIALISED void add_run(form is, vector *sums, const gradient_tile *tile,
                         const void *const *vectors, const pixel_run *run, uint32_t taps)
{
    int64_t at = run->vectors, vector_step = tile->vector_step, factor_step = tile->factor_step;
    const float *factors = bytes_after(tile->factors, run->factors);
    int32_t left = run->pixels;
    NOT_UNROLLED
    do {
        KEEP_IN_REGISTER(at);
        if (is.lanewise)
            add_lanewise_product(is, sums, vectors, at, factors, taps);
        else
            add_outer_product(is, sums, vectors, at, factors);
        at += vector_step;
        factors = bytes_after(factors, factor_step);
    } while (--left);
}

/* The sums start from zero and join the earlier ones at the end, so nothing waits for those. */
SPECIALISED void multiply_tile(form is, const gradient_tile *tile)
{
    const uint32_t all_taps = (1U << is.vectors) - 1;
    const void *vectors[MAX_TILE_VECTORS];
    vector sums[SUM_REGISTERS];
    FOR_EACH_VECTOR (v) {
        vectors[v] = tile->vectors[v];
        const float *to = tile->sums + tile->sum_offsets[v];
        FOR_EACH_FACTOR(f)
        {
            sums[v * is.factors + f] = (vector){0};
            __builtin_prefetch(to, 1);
            to = bytes_after(to, tile->sum_stride * 4);
            KEEP_IN_REGISTER(to);
        }
    }
    for (const pixel_run *run = tile->runs.begin; run < tile->runs.end; run++) {
        if (run->pixels > 1)
            prefetch_some(tile->upcoming);
        if (!is.lanewise || run->taps == all_taps)
            add_run(is, sums, tile, vectors, run, all_taps);
        else
            add_run(is, sums, tile, vectors, run, run->taps);
    }
    const int64_t stride = tile->sum_stride;
    float *to[MAX_TILE_VECTORS];
    FOR_EACH_VECTOR (v)
        to[v] = tile->sums + tile->sum_offsets[v];
    if (!tile->first)
        FOR_EACH_FACTOR(f)
    FOR_EACH_VECTOR (v)
        sums[v * is.factors + f] += load(to[v] + f * stride);
    FOR_EACH_FACTOR(f)
    FOR_EACH_VECTOR (v)
        store(to[v] + f * stride, sums[v * is.factors + f]);
}

/* A shape that the registers cannot hold is never asked for, and compiles to nothing. */
#define DEFINE_OUTER(vectors, factors)                                                             \
    static void outer_##vectors##_##factors(const gradient_tile *tile)                             \
    {                                                                                              \
        if ((vectors) * (factors) <= SUM_REGISTERS)                                                \
            multiply_tile((form){vectors, factors, false, CONVRIG_F32}, tile);                     \
    }
#define NAME_OUTER(vectors, factors) outer_##vectors##_##factors,

// clang-format off
#define UP_TO_8(F, v) F(v, 1) F(v, 2) F(v, 3) F(v, 4) F(v, 5) F(v, 6) F(v, 7) F(v, 8)
#define UP_TO_12(F, v) UP_TO_8(F, v) F(v, 9) F(v, 10) F(v, 11) F(v, 12)
#define UP_TO_16(F, v) UP_TO_12(F, v) F(v, 13) F(v, 14) F(v, 15) F(v, 16)
// clang-format on

UP_TO_16(DEFINE_OUTER, 1)
UP_TO_12(DEFINE_OUTER, 2)
UP_TO_8(DEFINE_OUTER, 3)

tile_function *ISA_NAME(outer_product)(int vectors, int factors)
{
    static tile_function *const shapes[OUTER_VECTORS][CONVRIG_C0] = {
        {UP_TO_16(NAME_OUTER, 1)}, {UP_TO_12(NAME_OUTER, 2)}, {UP_TO_8(NAME_OUTER, 3)}};
    return shapes[vectors - 1][factors - 1];
}

#define DEFINE_LANEWISE(type, taps, factors)                                                       \
    static void lanewise_##type##_##taps##_##factors(const gradient_tile *tile)                    \
    {                                                                                              \
        multiply_tile((form){taps, factors, true, CONVRIG_##type}, tile);                          \
    }
#define NAME_LANEWISE(type, taps, factors) lanewise_##type##_##taps##_##factors,
#define LANEWISE_SHAPES(F, type)                                                                   \
    F(type, 3, 1) F(type, 5, 1) F(type, 7, 1) F(type, 9, 1) F(type, 3, 2) F(type, 3, 4)

LANEWISE_SHAPES(DEFINE_LANEWISE, F32)
LANEWISE_SHAPES(DEFINE_LANEWISE, F16)
LANEWISE_SHAPES(DEFINE_LANEWISE, BF16)

tile_function *ISA_NAME(lanewise_product)(uint64_t type, int taps, int factors)
{
    static tile_function *const f32[] = {LANEWISE_SHAPES(NAME_LANEWISE, F32)};
    static tile_function *const f16[] = {LANEWISE_SHAPES(NAME_LANEWISE, F16)};
    static tile_function *const bf16[] = {LANEWISE_SHAPES(NAME_LANEWISE, BF16)};
    int shape = factors == 1 ? taps / 2 - 1 : 3 + factors / 2;
    return (type == CONVRIG_F32 ? f32 : type == CONVRIG_F16 ? f16 : bf16)[shape];
}
