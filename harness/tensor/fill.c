#include "tensor/fill.h"

#include "base/alloc.h"
#include "base/numbers.h"
#include "model/abi.h"
#include "tensor/fill_integers.h"
#include "tensor/product.h"
#include "tensor/zeros.h"

#include <math.h>

enum { ISOLATED_ONE_IN = 32 };

static const char *const kind_names[] = {
    "exact",     "sparse",   "thin",   "range",       "overflow",
    "underflow", "real",     "zeros",  "mostly-zero", "mostly-zero-range",
    "outlier",   "isolated", "pruned", "constant",    "negative",
    "signs",     "bytes",    "uneven", "knees",       "tails",
    "seven-bits"};

typedef struct {
    const conv_problem *problem;
    const tensor *target;
    tensor_id id;
    fill_kind kind;
    bool ones; /* in place of an exact fill's ones and twos */
    bool rectified;
    bool spans_type, positive;
    integer_range integers; /* of an integer tensor */
    uint64_t key;
    float scale;
    int64_t largest;               /* of a range fill's integers */
    int64_t period, rounds, round; /* of a sparse fill's taps */
} generator;

/* Several kinds differ from FILL_EXACT in only some of the tensors. */
static fill_kind kind_for(const fill *how, const conv_problem *problem, tensor_id id)
{
    const direction_roles *roles = problem_roles(problem);
    if (id ==
        TENSOR_SCALE) /* powers of two keep the sums exact, and a range fill has no bit to spare */
        return how->kind == FILL_REAL                                          ? FILL_REAL
               : fill_is_range(how->kind) && !(problem->dtype & INTEGER_TYPES) ? FILL_SIGNS
                                                                               : FILL_EXACT;
    if (id == TENSOR_RESIDUAL && problem->dtype & INTEGER_TYPES && !problem_is_quantized(problem))
        return how->kind == FILL_REAL ? FILL_REAL : FILL_EXACT;
    switch (how->kind) {
    case FILL_KNEES:
    case FILL_TAILS:
        return FILL_EXACT;
    case FILL_SPARSE:
    case FILL_THIN:
        return id == roles->filter ? how->kind : FILL_EXACT;
    case FILL_MOSTLY_ZERO:
    case FILL_OUTLIER:
    case FILL_ISOLATED:
    case FILL_CONSTANT:
        return id == roles->data ? how->kind : FILL_EXACT;
    case FILL_PRUNED:
        return id == roles->data ? FILL_EXACT : how->kind;
    default:
        return how->kind;
    }
}

static bool is_negated(const fill *how, const conv_problem *problem, tensor_id id)
{
    return how->negated && id != problem_roles(problem)->data && id != TENSOR_SCALE;
}

static uint64_t stream_key(const fill *how, const conv_problem *problem, tensor_id id,
                           uint64_t seed)
{
    fill_kind kind = kind_for(how, problem, id);
    /* Stored exchange folders depend on this list and its order. */
    const int64_t parts[] = {(int64_t)problem_needs(problem),
                             problem->n,
                             problem->c,
                             problem->height.input,
                             problem->width.input,
                             problem->k,
                             problem->height.filter,
                             problem->width.filter,
                             problem->groups,
                             problem->height.stride,
                             problem->width.stride,
                             problem->height.dilation,
                             problem->width.dilation,
                             problem->height.pad_before,
                             problem->height.pad_after,
                             problem->width.pad_before,
                             problem->width.pad_after,
                             id,
                             kind,
                             fill_has_rounds(kind) ? how->round : 0,
                             how->versions[id]};
    uint64_t key = seed;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = random_at(key, (uint64_t)parts[i]);
    /* The list has only what the first version could state. */
    return problem_needs(problem) & ~abi_bits(1) ? problem_stable_hash(key, problem) : key;
}

/* The power of two that scales the tensor's values. */
static int exponent_for(const fill *how, const conv_problem *problem, tensor_id id)
{
    if (id == TENSOR_SCALE)
        return (problem->dtype & INTEGER_TYPES ? fill_scale_exponent(how->kind, problem) : 0) -
               2 * (how->kind == FILL_REAL);
    int data, filter;
    fill_exponents(how->kind, problem, &data, &filter);
    if (id == TENSOR_BIAS || id == TENSOR_RESIDUAL)
        return data + filter;
    return id == problem_roles(problem)->filter ? filter : data;
}

uint64_t fill_key(const fill *how, const conv_problem *problem, tensor_id id, uint64_t seed)
{
    return stream_key(how, problem, id, seed) ^ is_negated(how, problem, id) ^
           (problem_needs(problem) & ~abi_bits(1) ? (uint64_t)exponent_for(how, problem, id) << 1
                                                  : 0);
}

/* Four uniform draws sum to a near-Gaussian, and 23 more bits fill the mantissa. The few
 * magnitudes that would come near zero are folded back. */
static inline float real_value(uint64_t bits)
{
    int32_t low = (int32_t)(bits & 0x3fffffff), high = (int32_t)(bits >> 30 & 1023);
    int32_t draws = (low & 1023) + (low >> 10 & 1023) + (low >> 20) + high;
    /* Exact, and in 32-bit integers so that it vectorises. */
    double centred = (double)(2 * draws - 4093) * 0x1p22 + (double)(int32_t)(bits >> 40 & 0x7fffff);
    const double sigma = 591.2 * 0x1p23;
    float magnitude = (float)(0.25 + fabs(2.75 + centred * (1 / sigma)));
    return convrig_bits_float(convrig_float_bits(magnitude) | (uint32_t)(bits >> 63) << 31);
}

/* -2, -1, 1 or 2, by the lowest two bits. */
static inline float small_integer(uint64_t bits)
{
    int32_t choice = (int32_t)(bits & 3);
    return (float)(choice - 2 + (choice >> 1));
}

/* The remainder of the upper 56 bits. A double holds each half exactly, and divides in vectors. */
static inline double remainder_of(uint64_t bits, double divisor)
{
    double high = (double)(int32_t)(bits >> 36), low = (double)(int32_t)(bits >> 8 & 0xfffffff);
    double rest = (high - divisor * floor(high / divisor)) * 0x1p28 + low;
    return rest - divisor * floor(rest / divisor);
}

static inline float range_value(uint64_t bits, double largest)
{
    float magnitude = (float)(1 + remainder_of(bits, largest));
    return bits % 8 == 0 ? 0 : bits & 8 ? -magnitude : magnitude;
}

static float rarer_value(const generator *source, uint64_t bits)
{
    float one = bits % 2 ? 1 : -1, integer = source->ones ? one : small_integer(bits);
    switch (source->kind) {
    case FILL_SPARSE:
    case FILL_THIN:
    case FILL_SIGNS:
        return one;
    case FILL_BYTES:
        return (float)(bits % 256) -
               (source->id == problem_roles(source->problem)->data ? 0.0f : 128.0f);
    case FILL_ZEROS:
        return bits / 4 % 4 ? integer : 0;
    case FILL_ISOLATED:
        return bits / 4 % ISOLATED_ONE_IN ? 0 * one : integer;
    case FILL_CONSTANT:
        return small_integer(source->key);
    case FILL_NEGATIVE:
        return -fabsf(integer);
    default:
        return integer;
    }
}

/* A sparse fill keeps the taps whose number is a multiple of the period. This numbers a plane's
 * first tap. Each filter goes on from the one before, so that together they cover a sum too long
 * for the rounds of one. */
static int64_t first_tap_number(const generator *source, int64_t outer, int64_t channel)
{
    const direction_roles *roles = problem_roles(source->problem);
    int64_t at[DIM_COUNT];
    tensor_plane_indices(source->problem, source->id, outer, channel, at);
    int64_t filter = at[DIM_GROUPS] * problem_size(source->problem, roles->across_filters) +
                     at[roles->across_filters];
    return at[roles->summed] * tensor_plane_pixels(source->target) + filter * source->rounds +
           source->round;
}

static void keep_taps_of_round(const generator *source, const pixel_block *block, float *values)
{
    const pixel_run *run = &block->first;
    for (int64_t lane = 0; lane < block->channels; lane++) {
        int64_t tap = first_tap_number(source, run->outer, run->channel + lane) + run->pixel;
        for (int64_t i = 0; i < run->length; i++)
            if ((tap + i) % source->period)
                values[i * block->channels + lane] = 0;
    }
}

/* Along the axis that is not summed, so that the terms of each sum keep one scale. */
static void scale_every_other(const generator *source, const pixel_block *block, float *values)
{
    const conv_problem *problem = source->problem;
    bool by_channel = problem_roles(problem)->summed == tensor_outer_dim(problem, source->id);
    float down = problem->dtype == CONVRIG_F16 ? 0x1p-9f : 0x1p-40f;
    for (int64_t i = 0; i < block->channels * block->first.length; i++) {
        int64_t index =
            by_channel ? block->first.channel + i % block->channels : block->first.outer;
        values[i] *= source->id == TENSOR_BIAS || source->id == TENSOR_RESIDUAL ? 0
                     : index % 2                                                ? down
                                                                                : 1;
    }
}

/* NOLINTBEGIN(clang-analyzer-core.*): it takes a block to be empty */
WIDE_VECTORS static void generate_block(void *context, const pixel_block *block)
{
    const generator source = *(const generator *)context;
    int64_t channels = block->channels, count = channels * block->first.length;
    uint64_t indices[BLOCK_VALUES];
    for (int64_t lane = 0; lane < channels; lane++)
        indices[lane] = (uint64_t)(block->first.in_box + lane * block->box_plane);
    for (int64_t i = channels; i < count; i++)
        indices[i] = indices[i - channels] + 1;

    float values[BLOCK_VALUES];
    if (source.spans_type) {
        for (int64_t i = 0; i < count; i++)
            values[i] = integer_from_bits(&source.integers, random_at(source.key, indices[i])) *
                        source.scale;
    } else if (source.kind == FILL_REAL) {
        for (int64_t i = 0; i < count; i++)
            values[i] = real_value(random_at(source.key, indices[i])) * source.scale;
    } else if (source.kind == FILL_EXACT && !source.ones) {
        for (int64_t i = 0; i < count; i++)
            values[i] = small_integer(random_at(source.key, indices[i])) * source.scale;
    } else if (fill_is_range(source.kind)) {
        for (int64_t i = 0; i < count; i++)
            values[i] = range_value(random_at(source.key, indices[i]), (double)source.largest) *
                        source.scale;
    } else {
        for (int64_t i = 0; i < count; i++)
            values[i] = rarer_value(&source, random_at(source.key, indices[i])) * source.scale;
    }
    if (fill_has_rounds(source.kind))
        keep_taps_of_round(&source, block, values);
    if (source.kind == FILL_UNEVEN)
        scale_every_other(&source, block, values);
    for (int64_t i = 0; source.rectified && i < count; i++)
        values[i] = values[i] > 0 ? values[i] : 0;
    if (source.rectified || source.kind == FILL_PRUNED)
        zeros_scatter(source.target, ~source.key, block, values);
    for (int64_t i = 0; source.positive && i < count; i++)
        values[i] = fabsf(values[i]);
    for (int64_t i = 0; source.target->type & INTEGER_TYPES && i < count; i++)
        values[i] = integer_as_stored(&source.integers, values[i]);
    tensor_write_block(source.target, block, values);
}
/* NOLINTEND(clang-analyzer-core.*) */

static void add_outlier(const generator *source)
{
    const tensor *target = source->target;
    product chosen = product_at_random(source->problem, &(random_stream){source->key});
    convrig_store_any(target->type, target->data, tensor_offset_at(target, chosen.at[source->id]),
                      fill_outlier(source->problem) * source->scale);
}

void fill_tensor(const fill *how, const conv_problem *problem, tensor_id id, uint64_t seed,
                 const tensor *target, int threads)
{
    int exponent = exponent_for(how, problem, id);
    bool is_integer = target->type & INTEGER_TYPES;
    generator source = {.problem = problem,
                        .target = target,
                        .id = id,
                        .kind = kind_for(how, problem, id),
                        .ones = fill_needs_ones(problem),
                        .rectified = id == problem_roles(problem)->data &&
                                     how->kind >= FILL_MOSTLY_ZERO && how->kind <= FILL_OUTLIER,
                        .spans_type = is_integer && fill_spans_type(how->kind, problem),
                        .positive = id == TENSOR_SCALE && problem->dtype & INTEGER_TYPES,
                        .key = stream_key(how, problem, id, seed),
                        .scale = ldexpf(is_negated(how, problem, id) ? -1 : 1, exponent),
                        .largest = fill_range_largest(problem),
                        .period = fill_tap_period(how->kind, problem),
                        .rounds = fill_rounds(how->kind, problem),
                        .round = how->round};
    if (is_integer)
        source.integers = integer_range_of(how->kind, problem, id);
    if (id == TENSOR_BIAS || id == TENSOR_RESIDUAL)
        source.largest =
            (int64_t)fmax(1, fmin((double)(source.largest * source.largest),
                                  limits_of(target->type).largest / fabsf(source.scale)));
    if (target->padded[0] != target->dims[0] || target->padded[1] != target->dims[1])
        memset(target->data, 0, tensor_bytes(target));
    box whole = tensor_whole(target);
    tensor_visit_blocks(target, &whole, threads, generate_block, &source);
    if (source.kind == FILL_OUTLIER)
        add_outlier(&source);
    fill_edit(how, problem, id, seed, target, 0);
}

void fill_edit(const fill *how, const conv_problem *problem, tensor_id id, uint64_t seed,
               const tensor *target, int made)
{
    for (int edit = made; edit < how->edits[id]; edit++)
        product_exchange_two(
            problem, id, target,
            (random_stream){random_at(~stream_key(how, problem, id, seed), (uint64_t)edit)});
}

short_text fill_name(const fill *how)
{
    return text_short("%s%s%s", kind_names[how->kind],
                      fill_has_rounds(how->kind) ? text_short("-%d", how->round).text : "",
                      how->negated ? "-negated" : "");
}

bool fill_parse(const char *name, fill *how)
{
    bool negated = text_has_suffix(name, "-negated");
    for (fill_kind kind = 0; kind < COUNT_OF(kind_names); kind++) {
        for (int round = 0; round < (fill_has_rounds(kind) ? MOST_FILL_ROUNDS : 1); round++) {
            *how = (fill){.kind = kind, .round = round, .negated = negated};
            if (strcmp(name, fill_name(how).text) == 0)
                return true;
        }
    }
    return false;
}
