#include "im2col/copy.h"

#include "kernels/vector.h"

enum { FEW_LANES = 4 };

/* Consecutive pixels of a tile that, under one filter tap, all see padding or all see inputs one
 * stride apart. */
typedef struct {
    int64_t pixels;
    int64_t offset; /* of the first pixel's input in block 0, or -1 for padding */
} span;

static int64_t add_span(span *spans, int64_t count, span next, int64_t step)
{
    span *last = count ? &spans[count - 1] : NULL;
    if (last && next.offset == (last->offset < 0 ? -1 : last->offset + last->pixels * step))
        last->pixels += next.pixels;
    else if (next.pixels > 0)
        spans[count++] = next;
    return count;
}

static int64_t locate_tap(const pass *shape, int64_t block, range pixels, int64_t tap, span *spans)
{
    const pass_axis *deep = &shape->deep, *down = &shape->down, *across = &shape->across;
    int64_t front = deep->origin + tap / across->taps / down->taps * deep->dilation;
    int64_t top = down->origin + tap / across->taps % down->taps * down->dilation;
    int64_t left = across->origin + tap % across->taps * across->dilation;
    int64_t q = pixels.begin % across->outputs, row = pixels.begin / across->outputs;
    int64_t p = row % down->outputs, image = row / down->outputs;
    int64_t o = image % deep->outputs, n = image / deep->outputs;
    int64_t stride = across->stride, step = stride * block, count = 0;
    int64_t first_inside = ceil_div(-left, stride),
            end_inside = ceil_div(across->inputs - left, stride);
    int64_t image_rows = ceil_div(shape->channels, block) * down->inputs;
    for (int64_t rest = length(pixels); rest > 0; q = 0) {
        int64_t end = min(across->outputs, q + rest), h = p * down->stride + top;
        int64_t d = o * deep->stride + front;
        bool inside = d >= 0 && d < deep->inputs && h >= 0 && h < down->inputs;
        int64_t from = inside ? clamp(first_inside, q, end) : end;
        int64_t to = clamp(end_inside, from, end);
        count = add_span(spans, count, (span){from - q, -1}, step);
        if (to > from) {
            int64_t pixel =
                ((n * deep->inputs + d) * image_rows + h) * across->inputs + from * stride + left;
            count = add_span(spans, count, (span){to - from, pixel * block}, step);
        }
        count = add_span(spans, count, (span){end - to, -1}, step);
        rest -= end - q;
        if (++p == down->outputs) {
            p = 0;
            o = o + 1 < deep->outputs ? o + 1 : 0;
            n += o == 0;
        }
    }
    return count;
}

/* Copies up to 16 channels, starting at `source`. A copy that starts at lane 0 may move whole
 * vectors even if fewer lanes are wanted. The next copy overwrites the excess. */
SPECIALISED void gather_span(uint64_t type, const patch_source *from, int64_t source, int64_t step,
                             int64_t lanes, int64_t pixels, matrix out, int64_t ahead)
{
    const void *x = from->tensor;
    if (type & CONVRIG_8_BIT) {
        const float *values = from->byte_values;
        const uint8_t *bytes = (const uint8_t *)x + source;
        for (int64_t i = 0; i < pixels; i++)
            for (int64_t lane = 0; lane < lanes; lane++)
                out.data[i * out.stride + lane] = values[bytes[i * step + lane]];
    } else if (source % CONVRIG_C0) {
        for (int64_t i = 0; i < pixels; i++)
            for (int64_t lane = 0; lane < lanes; lane++)
                out.data[i * out.stride + lane] = convrig_load(type, x, source + i * step + lane);
    } else if (lanes <= FEW_LANES) {
        /* A whole vector would cross a cache line in most places. */
        for (int64_t i = 0; i < pixels; i++) {
            vector values = load_as(type, x, source + i * step);
            memcpy(out.data + i * out.stride, &values, FEW_LANES * sizeof(float));
        }
    } else if (lanes <= LANES && LANES < CONVRIG_C0) {
        for (int64_t i = 0; i < pixels; i++)
            store(out.data + i * out.stride, load_as(type, x, source + i * step));
    } else {
        for (int64_t i = 0; i < pixels; i++, source += step) {
            __builtin_prefetch(bytes_after(x, (source + ahead) * (int64_t)convrig_type_size(type)));
            for (int lane = 0; lane < CONVRIG_C0; lane += LANES)
                store(out.data + i * out.stride + lane, load_as(type, x, source + lane));
        }
    }
}

SPECIALISED void gather_as(uint64_t type, const patch_source *from, matrix patches)
{
    const pass *shape = from->shape;
    const int64_t block = block_lanes(type);
    int64_t plane = shape->down.inputs * shape->across.inputs * block;
    int64_t step = shape->across.stride * block;
    span spans[MAX_PIXELS];
    for (int64_t term = from->terms.begin, lanes, count = 0; term < from->terms.end;
         term += lanes) {
        int64_t in_group = term % from->channels, c = from->first_channel + in_group;
        if (term == from->terms.begin || in_group == 0)
            count = locate_tap(shape, block, from->pixels, term / from->channels, spans);
        lanes = min(CONVRIG_C0 - c % CONVRIG_C0,
                    min(from->channels - in_group, from->terms.end - term));
        int64_t channel = c / block * plane + c % block;
        /* Prefetch the next block of channels. It is a plane away, where the hardware prefetcher
         * would not look. */
        int64_t ahead = in_group + lanes < from->channels ? plane : 0;
        matrix out = {patches.data + (term - from->terms.begin), patches.stride};
        for (const span *each = spans; each < spans + count; each++) {
            if (each->offset >= 0)
                gather_span(type, from, channel + each->offset, step, lanes, each->pixels, out,
                            ahead);
            else
                for (int64_t i = 0; i < each->pixels; i++)
                    memset(out.data + i * out.stride, 0, CONVRIG_C0 * sizeof(float));
            out.data += each->pixels * out.stride;
        }
    }
}

static void gather(const patch_source *from, matrix patches)
{
    if (from->type & CONVRIG_8_BIT)
        gather_as(CONVRIG_8_BIT, from, patches);
    else
        WITH_TYPE(gather_as, from->type, from, patches);
}

SPECIALISED void narrow_as(uint64_t type, void *tensor, int64_t offset, const float *values,
                           int64_t count)
{
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        store_as(type, tensor, offset + i, load(values + i));
    for (; i < count; i++)
        convrig_store(type, tensor, offset + i, values[i]);
}

static void narrow(uint64_t type, void *tensor, int64_t offset, const float *values, int64_t count)
{
    WITH_TYPE(narrow_as, type, tensor, offset, values, count);
}

static void sum_over_taps(int64_t pixels, int64_t terms, matrix patches, const float *weights,
                          matrix sums)
{
    for (int64_t i = 0; i < pixels; i++, patches.data += patches.stride, sums.data += sums.stride) {
        vector sum[BLOCK_VECTORS];
        for (int v = 0; v < BLOCK_VECTORS; v++)
            sum[v] = load(sums.data + v * LANES);
        for (int64_t term = 0; term < terms; term += CONVRIG_C0)
            for (int v = 0; v < BLOCK_VECTORS; v++)
                sum[v] += load(patches.data + term + v * LANES) * load(weights + term + v * LANES);
        for (int v = 0; v < BLOCK_VECTORS; v++)
            store(sums.data + v * LANES, sum[v]);
    }
}

static void sum_over_pixels(int64_t pixels, int64_t terms, matrix patches, matrix dy, float *sums)
{
    for (int64_t term = 0; term < terms; term += CONVRIG_C0) {
        vector sum[BLOCK_VECTORS] = {{0}};
        for (int64_t i = 0; i < pixels; i++)
            for (int v = 0; v < BLOCK_VECTORS; v++)
                sum[v] += load(patches.data + i * patches.stride + term + v * LANES) *
                          load(dy.data + i * dy.stride + v * LANES);
        for (int v = 0; v < BLOCK_VECTORS; v++)
            store(sums + term + v * LANES, load(sums + term + v * LANES) + sum[v]);
    }
}

const tile_copies ISA_NAME(copies) = {gather, ISA_NAME(scatter), narrow, sum_over_taps,
                                      sum_over_pixels};
