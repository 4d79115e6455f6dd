/* The vector of the instruction set that this file is being compiled for. Everything that differs
 * between the sets is here. */
#ifndef CPU_KERNELS_VECTOR_H
#define CPU_KERNELS_VECTOR_H

#include <convrig/half.h>
#include <convrig/layout.h>

#ifdef __AVX2__
#include <immintrin.h>
#elif defined(NEON)
#include <arm_neon.h>
#endif

/* The micro-kernel holds SUM_REGISTERS sums, and is fastest on a panel PANEL_VECTORS wide. */
#if defined(__AVX512F__) || defined(AVX512_SHAPES)
enum { LANES = 16, SUM_REGISTERS = 24, PANEL_VECTORS = 4 };
#elif defined(__AVX2__)
enum { LANES = 8, SUM_REGISTERS = 12, PANEL_VECTORS = 3 };
#elif defined(NEON)
enum { LANES = 4, SUM_REGISTERS = 24, PANEL_VECTORS = 4 };
#else
enum { LANES = 4, SUM_REGISTERS = 12, PANEL_VECTORS = 4 };
#endif
enum { BLOCK_VECTORS = CONVRIG_C0 / LANES };

typedef float vector __attribute__((vector_size(LANES * 4), aligned(4), may_alias));
typedef int32_t vector_mask __attribute__((vector_size(LANES * 4)));
typedef uint32_t vector_bits __attribute__((vector_size(LANES * 4)));
typedef uint16_t vector_words __attribute__((vector_size(LANES * 2), aligned(2), may_alias));

/* Inlined where its sizes and types are constants, so that its loops unroll and its arrays become
 * registers. The sanitizers' checks prevent both, and only make such code slow to compile. */
#if defined(__SANITIZE_ADDRESS__) || defined(AVX512_SHAPES)
#define SPECIALISED static inline
#define UNROLLED
#else
#define SPECIALISED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 32")
#endif

#define NOT_UNROLLED _Pragma("GCC unroll 1")

/* Hides from gcc how a value was computed. Otherwise it derives several more values from it, and
 * runs out of registers. */
#define KEEP_IN_REGISTER(value) __asm__("" : "+r"(value))

/* Calls `function` with `type` as a constant first argument. */
#define WITH_TYPE(function, type, ...)                                                             \
    ((type) == CONVRIG_F32   ? function(CONVRIG_F32, __VA_ARGS__)                                  \
     : (type) == CONVRIG_F16 ? function(CONVRIG_F16, __VA_ARGS__)                                  \
                             : function(CONVRIG_BF16, __VA_ARGS__))

SPECIALISED vector load(const float *from)
{
    return *(const vector *)from;
}

SPECIALISED void store(float *to, vector value)
{
    *(vector *)to = value;
}

SPECIALISED vector broadcast(const float *from)
{
    return *from - (vector){0};
}

/* The instruction is named so that the sum stays in its register. Left to itself in a long unrolled
 * loop, gcc moves the sums about and spills them. */
SPECIALISED vector multiply_add(vector a, vector b, vector sum)
{
#ifdef __AVX2__
    __asm__ volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#elif defined(NEON)
    __asm__ volatile("fmla %0.4s, %1.4s, %2.4s" : "+w"(sum) : "w"(a), "w"(b));
    return sum;
#elif defined(__SSE2__) && !defined(AVX512_SHAPES)
    sum += a * b;
    __asm__ volatile("" : "+x"(sum));
    return sum;
#else
    return sum + a * b;
#endif
}

/* AVX-512's multiply-add can load and broadcast `*a` itself. */
#ifdef __AVX512F__
enum { FUSES_BROADCAST = 1 };
#else
enum { FUSES_BROADCAST = 0 };
#endif

/* NEON's takes `*a` from a lane, which costs less than broadcasting it. */
#ifdef NEON
enum { MULTIPLIES_BY_LANE = 1 };
#else
enum { MULTIPLIES_BY_LANE = 0 };
#endif

SPECIALISED vector broadcast_multiply_add(const float *a, vector b, vector sum)
{
#ifdef __AVX512F__
    __asm__ volatile("vfmadd231ps %1%{1to16%}, %2, %0" : "+v"(sum) : "m"(*a), "v"(b));
    return sum;
#elif defined(NEON)
    __asm__ volatile("fmla %0.4s, %1.4s, %2.s[0]" : "+w"(sum) : "w"(b), "w"(*a));
    return sum;
#else
    return multiply_add(broadcast(a), b, sum);
#endif
}

/* Holds a sum in one of AVX2's first twelve registers, so that gcc does not shuffle the sums from
 * one pass of a loop to the next. */
SPECIALISED vector in_register(int number, vector sum)
{
#if defined(__AVX2__) && !defined(__AVX512F__)
#define IN_REGISTER(n)                                                                             \
    case n: {                                                                                      \
        register vector held __asm__("ymm" #n) = sum;                                              \
        __asm__ volatile("" : "+x"(held));                                                         \
        return held;                                                                               \
    }
    switch (number) {
        IN_REGISTER(0)
        IN_REGISTER(1)
        IN_REGISTER(2)
        IN_REGISTER(3)
        IN_REGISTER(4)
        IN_REGISTER(5)
        IN_REGISTER(6)
        IN_REGISTER(7)
        IN_REGISTER(8)
        IN_REGISTER(9)
        IN_REGISTER(10)
        IN_REGISTER(11)
    }
#endif
    (void)number;
    return sum;
}

/* A non-temporal store, if the instruction set has one. `to` must be aligned, and stream_fence must
 * follow. */
SPECIALISED void stream(float *to, vector value)
{
#if defined(__AVX512F__)
    _mm512_stream_ps(to, value);
#elif defined(__AVX2__)
    _mm256_stream_ps(to, value);
#else
    store(to, value);
#endif
}

SPECIALISED void stream_fence(void)
{
#ifdef __AVX2__
    _mm_sfence();
#endif
}

/* ReLU. A NaN stays a NaN. */
SPECIALISED vector rectify(vector value)
{
    return (vector)((vector_mask)value & ~(value < 0));
}

SPECIALISED vector choose(vector_mask mask, vector where_set, vector elsewhere)
{
    return (vector)((mask & (vector_mask)where_set) | (~mask & (vector_mask)elsewhere));
}

/* In these two a NaN stays a NaN, which x86 ensures for the second operand. */
SPECIALISED vector at_least(vector value, float limit)
{
#if defined(__AVX512F__)
    return _mm512_max_ps(broadcast(&limit), value);
#elif defined(__AVX2__)
    return _mm256_max_ps(broadcast(&limit), value);
#elif defined(NEON)
    return (vector)vmaxq_f32(broadcast(&limit), value);
#else
    return choose(value < limit, broadcast(&limit), value);
#endif
}

SPECIALISED vector at_most(vector value, float limit)
{
#if defined(__AVX512F__)
    return _mm512_min_ps(broadcast(&limit), value);
#elif defined(__AVX2__)
    return _mm256_min_ps(broadcast(&limit), value);
#elif defined(NEON)
    return (vector)vminq_f32(broadcast(&limit), value);
#else
    return choose(value > limit, broadcast(&limit), value);
#endif
}

/* Each source counts modulo LANES. */
SPECIALISED vector pick_lanes(vector value, vector_mask sources)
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

/* Zeroes the lanes from `count` on. */
SPECIALISED vector keep_lanes(vector value, int64_t count)
{
    static const float numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (vector)((vector_mask)value & (load(numbers) < (float)count));
}

#if !defined(__AVX2__) && !defined(NEON)
/* Not inlined: without an instruction for it, each copy would be long. */
static __attribute__((noinline, unused)) void widen_f16(const uint16_t *from, float *to)
{
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++)
        to[lane] = convrig_f16_to_f32(from[lane]);
}

static __attribute__((noinline, unused)) void narrow_f16(const float *from, uint16_t *to)
{
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++)
        to[lane] = convrig_f32_to_f16(from[lane]);
}
#endif

SPECIALISED vector load_as(uint64_t type, const void *tensor, int64_t index)
{
    if (type == CONVRIG_F32)
        return load((const float *)tensor + index);
    const uint16_t *words = (const uint16_t *)tensor + index;
#if defined(__AVX512F__)
    __m256i all = _mm256_loadu_si256((const __m256i *)words);
    return type == CONVRIG_F16 ? (vector)_mm512_cvtph_ps(all)
                               : (vector)((vector_bits)_mm512_cvtepu16_epi32(all) << 16);
#elif defined(__AVX2__)
    __m128i all = _mm_loadu_si128((const __m128i *)words);
    return type == CONVRIG_F16 ? (vector)_mm256_cvtph_ps(all)
                               : (vector)((vector_bits)_mm256_cvtepu16_epi32(all) << 16);
#elif defined(NEON)
    uint16x4_t all = vld1_u16(words);
    return type == CONVRIG_F16 ? (vector)vcvt_f32_f16((float16x4_t)all)
                               : (vector)vshll_n_u16(all, 16);
#else
    if (type == CONVRIG_BF16)
        return (vector)(__builtin_convertvector(*(const vector_words *)words, vector_bits) << 16);
    float lanes[LANES];
    widen_f16(words, lanes);
    return load(lanes);
#endif
}

/* Rounds as convrig_f32_to_bf16 does. */
SPECIALISED vector_words narrow_bf16(vector value)
{
    vector_bits bits = (vector_bits)value;
    vector_bits is_nan = (vector_bits)((vector_mask)(bits & 0x7fffffff) > 0x7f800000);
    vector_bits rounded = bits + 0x7fff + (bits >> 16 & 1);
    vector_bits chosen = (is_nan & (bits | 0x400000)) | (~is_nan & rounded);
    return __builtin_convertvector(chosen >> 16, vector_words);
}

SPECIALISED void store_as(uint64_t type, void *tensor, int64_t index, vector value)
{
    if (type == CONVRIG_F32) {
        store((float *)tensor + index, value);
        return;
    }
    uint16_t *words = (uint16_t *)tensor + index;
    if (type == CONVRIG_BF16) {
        *(vector_words *)words = narrow_bf16(value);
        return;
    }
#if defined(__AVX512F__)
    _mm256_storeu_si256((__m256i *)words, _mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
#elif defined(__AVX2__)
    _mm_storeu_si128((__m128i *)words, _mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
#elif defined(NEON)
    vst1_u16(words, (uint16x4_t)vcvt_f16_f32(value));
#else
    float lanes[LANES];
    store(lanes, value);
    narrow_f16(lanes, words);
#endif
}

#endif
