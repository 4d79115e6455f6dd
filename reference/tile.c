/* The data that a tile's pixels read is gathered into panels, a few hundred terms at a time. Each
 * panel is multiplied by six filters at once, into twelve vectors that stay in registers. */
#include "tile.h"

#include <string.h>

#if defined(__AVX512F__)
enum { LANES = 8 };
#elif defined(__AVX2__)
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif

enum { PANEL = 2 * LANES };

typedef double vector
    __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double)), may_alias));

/* Offsets into the data are unsigned, since those of padding may wrap. */
typedef struct {
    uint64_t corner[PANEL];
    int64_t front[PANEL], top[PANEL], left[PANEL], place[PANEL];
    int64_t min_front, max_front, min_top, max_top, min_left, max_left;
    bool reads_in_a_row, writes_in_a_row;
    int pixels; /* the lanes past them repeat the last */
} panel;

typedef struct {
    int64_t count;
    uint64_t in_data[TILE_DEPTH];
    int64_t in_filter[TILE_DEPTH], back[TILE_DEPTH], down[TILE_DEPTH], across[TILE_DEPTH];
} terms;

static int64_t min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void summarize(panel *made)
{
    made->min_front = made->max_front = made->front[0];
    made->min_top = made->max_top = made->top[0];
    made->min_left = made->max_left = made->left[0];
    made->reads_in_a_row = made->writes_in_a_row = true;
    for (int i = 1; i < PANEL; i++) {
        made->min_front = min(made->min_front, made->front[i]);
        made->max_front = -min(-made->max_front, -made->front[i]);
        made->min_top = min(made->min_top, made->top[i]);
        made->max_top = -min(-made->max_top, -made->top[i]);
        made->min_left = min(made->min_left, made->left[i]);
        made->max_left = -min(-made->max_left, -made->left[i]);
        made->reads_in_a_row &= made->corner[i] == made->corner[0] + (uint64_t)i;
        made->writes_in_a_row &= made->place[i] == made->place[0] + i;
    }
}

static uint64_t offset_in_plane(const correlation *job, int64_t slice, int64_t row, int64_t column)
{
    return ((uint64_t)slice * (uint64_t)job->rows.size + (uint64_t)row) *
               (uint64_t)job->columns.size +
           (uint64_t)column;
}

static int locate_panels(const correlation *job, const tile *at, panel *panels)
{
    const line *slices = &job->slices, *rows = &job->rows, *columns = &job->columns;
    int64_t column = at->first_pixel % columns->outputs;
    int64_t row = at->first_pixel / columns->outputs % rows->outputs;
    int64_t slice = at->first_pixel / columns->outputs / rows->outputs % slices->outputs;
    int64_t image = at->first_pixel / columns->outputs / rows->outputs / slices->outputs;
    int count = 0;
    for (int64_t first = 0; first < at->pixels; first += PANEL) {
        panel *made = &panels[count++];
        made->pixels = (int)min(PANEL, at->pixels - first);
        for (int i = 0; i < PANEL; i++) {
            made->front[i] = slice * slices->stride - slices->pad;
            made->top[i] = row * rows->stride - rows->pad;
            made->left[i] = column * columns->stride - columns->pad;
            made->corner[i] = (uint64_t)(image * job->data_steps.outer) +
                              offset_in_plane(job, made->front[i], made->top[i], made->left[i]);
            made->place[i] = image * job->output_steps.outer + slice * slices->output_step +
                             row * rows->output_step + column * columns->output_step;
            if (first + i + 1 >= at->pixels || ++column < columns->outputs)
                continue;
            column = 0;
            row = row + 1 < rows->outputs ? row + 1 : 0;
            if (row)
                continue;
            slice = slice + 1 < slices->outputs ? slice + 1 : 0;
            image += slice == 0;
        }
        summarize(made);
    }
    return count;
}

static void locate_terms(const correlation *job, int64_t first, int64_t count, terms *found)
{
    const line *slices = &job->slices, *rows = &job->rows, *columns = &job->columns;
    int64_t s = first % columns->taps, r = first / columns->taps % rows->taps;
    int64_t t = first / columns->taps / rows->taps % slices->taps;
    int64_t channel = first / columns->taps / rows->taps / slices->taps;
    found->count = count;
    for (int64_t i = 0; i < count; i++) {
        found->back[i] = t * slices->dilation;
        found->down[i] = r * rows->dilation;
        found->across[i] = s * columns->dilation;
        found->in_data[i] = (uint64_t)(channel * job->data_steps.inner) +
                            offset_in_plane(job, found->back[i], found->down[i], found->across[i]);
        found->in_filter[i] = channel * job->tap_steps.inner + t * slices->tap_step +
                              r * rows->tap_step + s * columns->tap_step;
        if (++s < columns->taps)
            continue;
        s = 0;
        r = r + 1 < rows->taps ? r + 1 : 0;
        if (r)
            continue;
        t = t + 1 < slices->taps ? t + 1 : 0;
        channel += t == 0;
    }
}

/* A spare row keeps the panels from falling into the same cache sets. */
static int64_t panel_size(const terms *of)
{
    return (of->count | 1) * PANEL;
}

static void gather_patches(const correlation *job, const double *data, const panel *panels,
                           int panel_count, const terms *of, double *restrict patches)
{
    int64_t depth = job->slices.size, height = job->rows.size, width = job->columns.size,
            size = panel_size(of);
    for (int64_t term = 0; term < of->count; term++) {
        int64_t back = of->back[term], down = of->down[term], across = of->across[term];
        uint64_t shift = of->in_data[term];
        double *out = patches + term * PANEL;
        for (const panel *from = panels; from < panels + panel_count; from++, out += size) {
            bool inside = from->min_front + back >= 0 && from->max_front + back < depth &&
                          from->min_top + down >= 0 && from->max_top + down < height &&
                          from->min_left + across >= 0 && from->max_left + across < width;
            if (inside && from->reads_in_a_row) {
                const vector *row = (const vector *)(data + (from->corner[0] + shift));
                ((vector *)out)[0] = row[0];
                ((vector *)out)[1] = row[1];
            } else if (inside) {
                for (int i = 0; i < PANEL; i++)
                    out[i] = data[from->corner[i] + shift];
            } else {
                for (int i = 0; i < PANEL; i++)
                    out[i] = (uint64_t)(from->front[i] + back) < (uint64_t)depth &&
                                     (uint64_t)(from->top[i] + down) < (uint64_t)height &&
                                     (uint64_t)(from->left[i] + across) < (uint64_t)width
                                 ? data[from->corner[i] + shift]
                                 : 0;
            }
        }
    }
}

/* Up to FILTER_STEP filters, and where their sums go. */
typedef struct {
    int filters;
    const double *weights;
    double *out;
    int64_t output_step;
    bool first, clamp; /* the sums start from the bias; they end in the ReLU */
    double bias[FILTER_STEP];
} filter_block;

static void pack_weights(const double *taps, int64_t filter_step, int filters, const terms *of,
                         double *restrict weights)
{
    const double *rows[FILTER_STEP];
    for (int i = 0; i < FILTER_STEP; i++)
        rows[i] = taps + (i < filters ? i : 0) * filter_step;
    for (int64_t term = 0; term < of->count; term++)
#pragma GCC unroll 6
        for (int i = 0; i < FILTER_STEP; i++)
            weights[term * FILTER_STEP + i] = rows[i][of->in_filter[term]];
}

static void scatter(const filter_block *block, int rows, const panel *to, const double *sums)
{
    for (int filter = 0; filter < rows && filter < block->filters; filter++) {
        double *out = block->out + filter * block->output_step;
        for (int i = 0; i < to->pixels; i++) {
            double sum =
                sums[filter * PANEL + i] + (block->first ? block->bias[filter] : out[to->place[i]]);
            out[to->place[i]] = block->clamp && sum < 0 ? 0 : sum;
        }
    }
}

/* `rows` is a constant: the block's filters, rounded up to a pair. */
static inline __attribute__((always_inline)) void
multiply(const filter_block *block, int rows, const panel *to, const double *patches, int64_t depth)
{
    double *out = block->out + to->place[0];
    vector sums[FILTER_STEP][2];
#pragma GCC unroll 6
    for (int i = 0; i < rows; i++) {
        sums[i][0] = sums[i][1] = (vector){0};
        __builtin_prefetch(out + (i < block->filters ? i : 0) * block->output_step, 1);
    }
    const double *weights = block->weights;
    for (int64_t term = 0; term < depth; term++, patches += PANEL, weights += FILTER_STEP) {
        vector left = ((const vector *)patches)[0], right = ((const vector *)patches)[1];
#pragma GCC unroll 6
        for (int i = 0; i < rows; i++) {
            sums[i][0] += weights[i] * left;
            sums[i][1] += weights[i] * right;
        }
    }
    bool direct = to->writes_in_a_row && !block->clamp;
    vector spilled[FILTER_STEP][2];
#pragma GCC unroll 6
    for (int i = 0; i < rows; i++) {
        if (i >= block->filters)
            continue;
        vector *row = direct ? (vector *)(out + i * block->output_step) : spilled[i];
        if (!direct) {
            row[0] = sums[i][0];
            row[1] = sums[i][1];
        } else if (block->first) {
            row[0] = sums[i][0] + block->bias[i];
            row[1] = sums[i][1] + block->bias[i];
        } else {
            row[0] += sums[i][0];
            row[1] += sums[i][1];
        }
    }
    if (!direct)
        scatter(block, rows, to, (const double *)spilled);
}

/* What will be gathered and packed next. Prefetching it while multiplying hides the memory's delay.
 * The addresses are guesses, and may lie outside the arrays. */
typedef struct {
    uintptr_t data, taps;
    int64_t first_term, end_term; /* of the data; each block of filters takes a part */
    int64_t filter_step;
} lookahead;

static inline __attribute__((always_inline)) void prefetch(uintptr_t array, uint64_t index)
{
    __builtin_prefetch((void *)(array + index * sizeof(double)), 0, 2); /* NOLINT(*-int-to-ptr) */
}

/* Prefetches one lane of each term, a different one each time. That touches every cache line,
 * whether terms or lanes are adjacent in memory. */
static inline __attribute__((always_inline)) void
prefetch_ahead(const lookahead *next, const panel *to, int index, const terms *of)
{
    for (int64_t term = next->first_term; term < next->end_term; term++)
        prefetch(next->data, to->corner[(uint64_t)term % PANEL] + of->in_data[term]);
    for (int64_t i = 0, term = index * PANEL; i < PANEL && term < of->count; i++, term++) {
        int64_t filter = i % 8 < FILTER_STEP ? i % 8 : 0;
        prefetch(next->taps, (uint64_t)(of->in_filter[term] + filter * next->filter_step));
    }
}

static void multiply_panels(const filter_block *block, const lookahead *next, const panel *panels,
                            int panel_count, const terms *of, const double *patches)
{
    for (int i = 0; i < panel_count; i++, patches += panel_size(of)) {
        prefetch_ahead(next, &panels[i], i, of);
        if (block->filters > 4)
            multiply(block, 6, &panels[i], patches, of->count);
        else if (block->filters > 2)
            multiply(block, 4, &panels[i], patches, of->count);
        else
            multiply(block, 2, &panels[i], patches, of->count);
    }
}

/* Returns the distance from these terms' data to the next terms'. After the last terms, it is the
 * distance to the next tile's data. */
static uint64_t distance_ahead(const correlation *job, const tile *at, const terms *of, bool last)
{
    uint64_t stride = (uint64_t)job->columns.stride;
    if (last)
        return (uint64_t)at->pixels * stride * (uint64_t)job->rows.stride - of->in_data[0];
    return of->in_data[of->count - 1] - of->in_data[0];
}

void ISA_NAME(compute_tile)(const correlation *job, const tile *at, tile_scratch *scratch)
{
    panel panels[TILE_PIXELS / PANEL];
    int panel_count = locate_panels(job, at, panels);
    const double *data = job->data + at->group * job->data_steps.group;
    const double *taps = job->taps + at->group * job->tap_steps.group;
    double *out = job->out + at->group * job->output_steps.group;
    int64_t length = job->channels * job->slices.taps * job->rows.taps * job->columns.taps;
    int64_t step = (length - 1) / ((length - 1) / TILE_DEPTH + 1) + 1;
    int64_t end = at->first_filter + at->filters, filter_step = job->tap_steps.outer;
    int64_t prefetched_by_each =
        at->filters < 4 * FILTER_STEP ? 0 : step / (at->filters / FILTER_STEP) + 1;
    terms some;
    for (int64_t first = 0; first < length; first += some.count) {
        locate_terms(job, first, min(step, length - first), &some);
        if (some.count < 1)
            __builtin_unreachable();
        gather_patches(job, data, panels, panel_count, &some, scratch->patches);
        bool last = first + step >= length;
        lookahead next = {.data =
                              (uintptr_t)data + sizeof *data * distance_ahead(job, at, &some, last),
                          .filter_step = filter_step};
        for (int64_t filter = at->first_filter; filter < end; filter += FILTER_STEP) {
            filter_block block = {.filters = (int)min(FILTER_STEP, end - filter),
                                  .weights = scratch->weights,
                                  .out = out + filter * job->output_steps.inner,
                                  .output_step = job->output_steps.inner,
                                  .first = first == 0,
                                  .clamp = job->relu && last};
            for (int i = 0; job->bias && i < block.filters; i++)
                block.bias[i] = job->bias[at->group * job->filters + filter + i];
            pack_weights(taps + filter * filter_step, filter_step, block.filters, &some,
                         scratch->weights);
            next.taps =
                (uintptr_t)taps + sizeof *taps * (uint64_t)((filter + FILTER_STEP) * filter_step);
            next.first_term = next.end_term;
            next.end_term = min(next.end_term + prefetched_by_each, some.count);
            multiply_panels(&block, &next, panels, panel_count, &some, scratch->patches);
        }
    }
}
