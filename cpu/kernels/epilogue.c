/* From complete sums to y: the scale, the bias, the residual, the activation and the rounding. */
#include "kernels/activations.h"
#include "kernels/bytes.h"
#include "kernels/kernels.h"

/* One vector of filters, at some pixels. */
typedef struct {
    const float *sums;
    int64_t sum_step, pixels;
    void *y;
    const int64_t *y_offsets; /* in words of 4 bytes; NULL if the pixels lie `y_step` apart */
    int64_t y_step;
    int64_t filter, filters; /* the lanes after these are written as zeros */
    bool stream;
} column;

SPECIALISED vector load_residual(uint64_t type, const epilogue *steps, const void *y)
{
    const void *residual = bytes_after(y, steps->to_residual);
    if (type & INTEGERS)
        return __builtin_convertvector(load_bytes(type, residual, 0) - steps->zero_point, vector);
    return load_as(type, residual, 0);
}

/* The arguments are copies, since a vector's store may alias anything. */
SPECIALISED void finish_column(uint64_t type, uint64_t activation, epilogue steps, column at)
{
    const vector scale = load(steps.scale + at.filter), bias = load(steps.bias + at.filter);
    const vector_mask kept = (vector_mask)keep_lanes((vector)(~(vector_mask){0}), at.filters);
    const float lowest = (float)((type == CONVRIG_S8 ? INT8_MIN : 0) - steps.zero_point);
    NOT_UNROLLED
    for (int64_t i = 0; i < at.pixels; i++, at.sums += at.sum_step) {
        float *y = (float *)at.y + (at.y_offsets ? at.y_offsets[i] : i * at.y_step);
        vector z = load(at.sums);
        if (steps.of_integers)
            z = __builtin_convertvector((vector_mask)z, vector);
        z = z * scale + bias;
        if (steps.to_residual)
            z += load_residual(type, &steps, y);
        z = activate(activation, steps.alpha, z);
        if (type & INTEGERS)
            store_bytes(y, 0, quantize(z, lowest, steps.zero_point) & kept);
        else if (type == CONVRIG_F32 && at.stream)
            stream(y, (vector)((vector_mask)z & kept));
        else
            store_as(type, y, 0, (vector)((vector_mask)z & kept));
    }
}

SPECIALISED void finish_tile_as(uint64_t type, uint64_t activation, const product *job,
                                const finished_tile *done)
{
    for (int v = 0; v < job->vectors; v++) {
        int filters = LANES - (v + 1 == job->vectors ? job->pad_lanes % LANES : 0);
        finish_column(type, activation, *job->fused,
                      (column){.sums = done->sums + v * LANES,
                               .sum_step = job->vectors * LANES,
                               .pixels = done->pixels,
                               .y = job->y[v],
                               .y_offsets = done->y_offsets,
                               .filter = v * LANES,
                               .filters = filters,
                               .stream = job->stream});
    }
}

SPECIALISED void finish_block_as(uint64_t type, uint64_t activation, const epilogue *steps,
                                 const block_of_sums *job)
{
    const int64_t size = (int64_t)convrig_type_size(type);
    NOT_UNROLLED
    for (int lane = 0; lane < CONVRIG_C0; lane += LANES)
        finish_column(type, activation, *steps,
                      (column){.sums = job->sums + lane,
                               .sum_step = CONVRIG_C0,
                               .pixels = job->pixels,
                               .y = (char *)job->y + (job->offset + lane) * size,
                               .y_step = job->y_step * size / 4,
                               .filter = lane,
                               .filters = job->filters - lane,
                               .stream = job->stream});
}

/* With VNNI, a short sum takes less time than quantizing it a vector at a time. So the usual case
 * packs a pixel's four vectors together. Returns false, and does nothing, for any other. */
static bool finish_two_blocks_of_bytes(const product *job, const finished_tile *done)
{
#ifdef __AVX512F__
    const epilogue steps = *job->fused;
    float *const blocks[] = {job->y[0], job->y[2]};
    if (!(steps.type & INTEGERS) || !steps.of_integers || steps.activation & ~CONVRIG_RELU ||
        job->vectors != 4 || job->pad_lanes || job->y[1] != blocks[0] + LANES / 4)
        return false;
    const __m512i zero_point = _mm512_set1_epi16((int16_t)steps.zero_point);
    const __m512i least = steps.activation ? zero_point : _mm512_set1_epi16(INT16_MIN);
    const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    for (int64_t i = 0; i < done->pixels; i++) {
        const int64_t offset = done->y_offsets[i];
        __m512i whole[4], halves[2];
        UNROLLED
        for (int v = 0; v < 4; v++) {
            vector z = __builtin_convertvector((vector_mask)load(done->sums + (4 * i + v) * LANES),
                                               vector);
            z = z * load(steps.scale + v * LANES) + load(steps.bias + v * LANES);
            if (steps.to_residual)
                z += load_residual(steps.type == CONVRIG_U8 ? CONVRIG_U8 : CONVRIG_S8, &steps,
                                   job->y[v] + offset);
            /* The conversion saturates only downward. */
            whole[v] = _mm512_cvtps_epi32(at_most(z, INT16_MAX));
        }
        UNROLLED
        for (int j = 0; j < 2; j++)
            halves[j] = _mm512_max_epi16(
                least,
                _mm512_adds_epi16(zero_point, _mm512_packs_epi32(whole[2 * j], whole[2 * j + 1])));
        __m512i bytes = _mm512_permutexvar_epi32(
            order, steps.type == CONVRIG_U8 ? _mm512_packus_epi16(halves[0], halves[1])
                                            : _mm512_packs_epi16(halves[0], halves[1]));
        _mm256_storeu_si256((__m256i *)(blocks[0] + offset), _mm512_castsi512_si256(bytes));
        _mm256_storeu_si256((__m256i *)(blocks[1] + offset), _mm512_extracti64x4_epi64(bytes, 1));
    }
    return true;
#else
    (void)job;
    (void)done;
    return false;
#endif
}

/* The usual epilogues are compiled for each type. The others take longer than a test of it. */
#define WITH_OUTPUT_TYPE(function, type, ...)                                                      \
    ((type) == CONVRIG_U8   ? function(CONVRIG_U8, __VA_ARGS__)                                    \
     : (type) == CONVRIG_S8 ? function(CONVRIG_S8, __VA_ARGS__)                                    \
                            : WITH_TYPE(function, type, __VA_ARGS__))
#define CASE(bit, function, type, ...)                                                             \
    case bit:                                                                                      \
        (type) == CONVRIG_F32 ? function(CONVRIG_F32, bit, __VA_ARGS__)                            \
                              : function(type, bit, __VA_ARGS__);                                  \
        break;
/* Calls `function` with the type and the activation of `steps` as its first arguments. */
#define WITH_EPILOGUE(function, steps, ...)                                                        \
    switch ((steps)->activation) {                                                                 \
        CASE(CONVRIG_RELU6, function, (steps)->type, __VA_ARGS__)                                  \
        CASE(CONVRIG_LEAKY_RELU, function, (steps)->type, __VA_ARGS__)                             \
        CASE(CONVRIG_SIGMOID, function, (steps)->type, __VA_ARGS__)                                \
        CASE(CONVRIG_TANH, function, (steps)->type, __VA_ARGS__)                                   \
        CASE(CONVRIG_SILU, function, (steps)->type, __VA_ARGS__)                                   \
        CASE(CONVRIG_GELU, function, (steps)->type, __VA_ARGS__)                                   \
        CASE(CONVRIG_GELU_TANH, function, (steps)->type, __VA_ARGS__)                              \
        CASE(CONVRIG_HARDSWISH, function, (steps)->type, __VA_ARGS__)                              \
        CASE(CONVRIG_MISH, function, (steps)->type, __VA_ARGS__)                                   \
    case CONVRIG_RELU:                                                                             \
        WITH_OUTPUT_TYPE(function, (steps)->type, CONVRIG_RELU, __VA_ARGS__);                      \
        break;                                                                                     \
    default:                                                                                       \
        WITH_OUTPUT_TYPE(function, (steps)->type, 0, __VA_ARGS__);                                 \
    }

void ISA_NAME(finish_tile)(const product *job, const finished_tile *done)
{
    if (finish_two_blocks_of_bytes(job, done))
        return;
    WITH_EPILOGUE(finish_tile_as, job->fused, job, done)
    const size_t vector_bytes = LANES * convrig_type_size(job->fused->type);
    for (int64_t i = 0; job->pad_lanes >= LANES && i < done->pixels; i++)
        memset((char *)(job->y[job->vectors - 1] + done->y_offsets[i]) + vector_bytes, 0,
               (size_t)(job->pad_lanes / LANES) * vector_bytes);
}

void ISA_NAME(finish_block)(const epilogue *steps, const block_of_sums *job)
{
    WITH_EPILOGUE(finish_block_as, steps, steps, job)
    /* A block of bytes has twice the lanes, and the last filter may lie in its first half. */
    if (steps->type & INTEGERS && job->filters <= CONVRIG_C0 && job->offset % (2 * CONVRIG_C0) == 0)
        for (int64_t i = 0; i < job->pixels; i++)
            memset((char *)job->y + job->offset + i * job->y_step + CONVRIG_C0, 0, CONVRIG_C0);
}
