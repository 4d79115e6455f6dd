/* Reading, writing and hashing the values of a tensor. */
#include "tensor/tensor.h"

#include "base/numbers.h"

#include <omp.h>

/* Below this, waking threads costs more than it saves. */
enum { SMALLEST_PARALLEL_BOX = 1 << 18 };

void tensor_visit_blocks(const tensor *t, const box *part, int threads, block_visitor *visit,
                         void *context)
{
    const int64_t *start = part->start, *size = part->size;
    if (box_elements(part) == 0)
        return;
    box_stretches stretches = box_stretches_in(t, part);
    int64_t rows = stretches.count, width = stretches.length;
    int64_t end = start[1] + size[1];
#pragma omp parallel for collapse(4)                                                               \
    num_threads(threads) if (box_elements(part) >= SMALLEST_PARALLEL_BOX)
    for (int64_t outer = 0; outer < size[0]; outer++) {
        for (int64_t block = start[1] / CONVRIG_C0; block < convrig_blocks(end); block++) {
            for (int64_t row = 0; row < rows; row++) {
                for (int64_t column = 0; column < width; column += RUN_LENGTH) {
                    int64_t channel = max64(start[1], block * CONVRIG_C0);
                    int64_t plane = outer * size[1] + channel - start[1];
                    pixel_run first = {.outer = start[0] + outer,
                                       .channel = channel,
                                       .pixel = box_stretch_start(t, part, row) + column,
                                       .length = min64(RUN_LENGTH, width - column),
                                       .in_box = (plane * rows + row) * width + column,
                                       .thread = omp_get_thread_num()};
                    int64_t channels = min64(end, (block + 1) * CONVRIG_C0) - channel;
                    visit(context, &(pixel_block){first, channels, rows * width});
                }
            }
        }
    }
}

typedef struct {
    run_visitor *visit;
    void *context;
} run_visit;

static void visit_runs(void *context, const pixel_block *block)
{
    const run_visit *runs = context;
    pixel_run run = block->first;
    for (int64_t lane = 0; lane < block->channels;
         lane++, run.channel++, run.in_box += block->box_plane)
        runs->visit(runs->context, &run);
}

void tensor_visit(const tensor *t, const box *part, int threads, run_visitor *visit, void *context)
{
    tensor_visit_blocks(t, part, threads, visit_runs, &(run_visit){visit, context});
}

/* Copies between a tensor and a dense array of its own type. `size` is a constant. */
static inline void move_block(const tensor *t, const pixel_block *block, char *dense, size_t size,
                              bool writing)
{
    const pixel_run *run = &block->first;
    char *first =
        (char *)t->data + (size_t)tensor_offset(t, run->outer, run->channel, run->pixel) * size;
    size_t length = (size_t)run->length, channels = (size_t)block->channels;
    size_t pixel_step = (size_t)t->pixel_stride * size,
           lane_step = (size_t)t->strides[1].lane * size;
    if (channels == CONVRIG_C0 && lane_step == size) {
        for (size_t i = 0; i < length; i++, first += pixel_step, dense += CONVRIG_C0 * size)
            memcpy(writing ? first : dense, writing ? dense : first, CONVRIG_C0 * size);
        return;
    }
    for (size_t lane = 0; lane < channels; lane++, first += lane_step, dense += size) {
        for (size_t i = 0; i < length; i++) {
            char *there = first + i * pixel_step, *here = dense + i * channels * size;
            memcpy(writing ? there : here, writing ? here : there, size);
        }
    }
}

WIDE_VECTORS static void read_bytes(const tensor *t, const pixel_block *block,
                                    float *restrict values)
{
    uint8_t bytes[BLOCK_VALUES];
    move_block(t, block, (char *)bytes, sizeof *bytes, false);
    int64_t count = block->channels * block->first.length;
    for (int64_t i = 0; t->type & INTEGER_TYPES && i < count; i++)
        values[i] = (float)(t->type == CONVRIG_S8 ? (int8_t)bytes[i] : bytes[i]);
    for (int64_t i = 0; t->type & FP8_TYPES && i < count; i++)
        values[i] =
            t->type == CONVRIG_E4M3 ? convrig_e4m3_to_f32(bytes[i]) : convrig_e5m2_to_f32(bytes[i]);
}

WIDE_VECTORS static void write_bytes(const tensor *t, const pixel_block *block,
                                     const float *restrict values)
{
    uint8_t bytes[BLOCK_VALUES];
    int64_t count = block->channels * block->first.length;
    for (int64_t i = 0; t->type & INTEGER_TYPES && i < count; i++)
        bytes[i] = (uint8_t)convrig_quantize(t->type, values[i], 0);
    for (int64_t i = 0; t->type & FP8_TYPES && i < count; i++)
        bytes[i] = t->type == CONVRIG_E4M3 ? convrig_f32_to_e4m3(values[i])
                                           : convrig_f32_to_e5m2(values[i]);
    move_block(t, block, (char *)bytes, sizeof *bytes, true);
}

static void read_s32(const tensor *t, const pixel_block *block, float *restrict values)
{
    int32_t integers[BLOCK_VALUES];
    move_block(t, block, (char *)integers, sizeof *integers, false);
    for (int64_t i = 0, count = block->channels * block->first.length; i < count; i++)
        values[i] = (float)integers[i];
}

static void write_s32(const tensor *t, const pixel_block *block, const float *restrict values)
{
    int32_t integers[BLOCK_VALUES];
    for (int64_t i = 0, count = block->channels * block->first.length; i < count; i++)
        convrig_store_any(CONVRIG_S32, integers, i, values[i]);
    move_block(t, block, (char *)integers, sizeof *integers, true);
}

WIDE_VECTORS void tensor_read_block(const tensor *t, const pixel_block *block,
                                    float *restrict values)
{
    if (t->type == CONVRIG_F32) {
        move_block(t, block, (char *)values, sizeof *values, false);
        return;
    }
    if (t->type & (CONVRIG_8_BIT | CONVRIG_S32)) {
        (t->type == CONVRIG_S32 ? read_s32 : read_bytes)(t, block, values);
        return;
    }
    /* Gathered first, so that the conversion vectorises. */
    uint16_t words[BLOCK_VALUES];
    move_block(t, block, (char *)words, sizeof *words, false);
    bool f16 = t->type == CONVRIG_F16;
    for (int64_t i = 0, count = block->channels * block->first.length; i < count; i++)
        values[i] = f16 ? convrig_f16_to_f32(words[i]) : convrig_bf16_to_f32(words[i]);
}

void tensor_read_run(const tensor *t, const pixel_run *run, float *values)
{
    tensor_read_block(t, &(pixel_block){.first = *run, .channels = 1}, values);
}

void tensor_read_run_exactly(const tensor *t, const pixel_run *run, double *values)
{
    int64_t first = tensor_offset(t, run->outer, run->channel, run->pixel);
    for (int64_t i = 0; i < run->length; i++)
        values[i] = convrig_load_any(t->type, t->data, first + i * t->pixel_stride);
}

WIDE_VECTORS void tensor_write_block(const tensor *t, const pixel_block *block,
                                     const float *restrict values)
{
    if (t->type == CONVRIG_F32) {
        move_block(t, block, (char *)values, sizeof *values, true);
        return;
    }
    if (t->type & (CONVRIG_8_BIT | CONVRIG_S32)) {
        (t->type == CONVRIG_S32 ? write_s32 : write_bytes)(t, block, values);
        return;
    }
    uint16_t words[BLOCK_VALUES];
    bool f16 = t->type == CONVRIG_F16;
    for (int64_t i = 0, count = block->channels * block->first.length; i < count; i++)
        words[i] = f16 ? convrig_f32_to_f16(values[i]) : convrig_f32_to_bf16(values[i]);
    move_block(t, block, (char *)words, sizeof *words, true);
}

typedef struct {
    const tensor *source;
    double *plain;
} box_copy;

/* NOLINTBEGIN(clang-analyzer-core.*): it takes a block to be empty */
WIDE_VECTORS static void copy_block(void *context, const pixel_block *block)
{
    const box_copy *copy = context;
    float values[BLOCK_VALUES];
    tensor_read_block(copy->source, block, values);
    double *plain = copy->plain + block->first.in_box;
    int64_t length = block->first.length, channels = block->channels, plane = block->box_plane;
    if (plane == 1) {
        for (int64_t lane = 0; lane < channels; lane++)
            plain[lane] = values[lane];
        return;
    }
    for (int64_t lane = 0; lane < channels; lane++)
        for (int64_t i = 0; i < length; i++)
            plain[lane * plane + i] = values[i * channels + lane];
}
/* NOLINTEND(clang-analyzer-core.*) */

static void copy_run(void *context, const pixel_run *run)
{
    const box_copy *copy = context;
    tensor_read_run_exactly(copy->source, run, copy->plain + run->in_box);
}

void tensor_read_box(const tensor *t, const box *part, double *plain, int threads)
{
    if (t->type == CONVRIG_S32)
        tensor_visit(t, part, threads, copy_run, &(box_copy){t, plain});
    else
        tensor_visit_blocks(t, part, threads, copy_block, &(box_copy){t, plain});
}

/* Not hash_bytes, which is slower: whole outputs pass through this. */
static uint64_t hash_chunk(const char *data, size_t bytes)
{
    enum { CHAINS = 8 }; /* independent, so that their multiplications overlap */
    uint64_t chains[CHAINS] = {0}, hash = 0;
    for (size_t done = 0; done < bytes; done += sizeof chains) {
        uint64_t words[CHAINS] = {0};
        if (bytes - done >= sizeof words)
            memcpy(words, data + done, sizeof words);
        else
            memcpy(words, data + done, bytes - done);
        for (int i = 0; i < CHAINS; i++) {
            uint64_t mixed = (chains[i] ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
            chains[i] = mixed ^ mixed >> 29;
        }
    }
    for (int i = 0; i < CHAINS; i++)
        hash = random_at(hash, chains[i]);
    return hash;
}

uint64_t tensor_hash(const tensor *t, int threads)
{
    const int64_t bytes = (int64_t)tensor_bytes(t);
    uint64_t hash = 0;
#pragma omp parallel for reduction(+ : hash) num_threads(threads) if (bytes > 2 * MIB)
    for (int64_t done = 0; done < bytes; done += MIB)
        hash +=
            random_at(hash_chunk((const char *)t->data + done, (size_t)min64(MIB, bytes - done)),
                      (uint64_t)done);
    return hash;
}
