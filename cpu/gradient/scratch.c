#include "gradient/scratch.h"

#include "gradient/cut.h"
#include "gradient/stem.h"
#include "gradient/winograd.h"

static int64_t reserve(gradient_scratch *scratch, int64_t count, size_t size)
{
    int64_t offset = scratch->size;
    scratch->size += round_up(count * (int64_t)size, CACHE_LINE);
    return offset;
}

static int64_t x_floats(const gradient_plan *plan)
{
    if (plan->path == STEM_PATH)
        return stem_copy_floats(plan);
    if (plan->path == WINOGRAD_PATH)
        return TILE_POINTS * point_floats(plan);
    bool widened = plan->path == DENSE_PATH && plan->type != CONVRIG_F32;
    return widened ? OUTER_VECTORS * plan->chunk_pixels * CONVRIG_C0 : 0;
}

/* A chunk has no more rows than pixels, nor any list more runs. */
gradient_scratch lay_out_gradient_scratch(const gradient_plan *plan)
{
    const dw_part largest = part_at(plan, 0);
    int64_t pixels = plan->chunk_pixels;
    int64_t rows = plan->path == WINOGRAD_PATH ? TILE_SIDE * pixels : pixels;
    bool lists_taps = plan->path == DENSE_PATH || plan->path == LANEWISE_PATH;
    int64_t lists = 1 + (lists_taps ? ceil_div(length(largest.taps), plan->tile_taps) : 0);
    /* A group's filters may start inside a block. */
    int64_t blocks = plan->path == LANEWISE_PATH ? 1 : convrig_blocks(length(largest.filters)) + 1;
    bool own_sums = plan->cut.spans == 1 && !plan->sums_in_dw;

    gradient_scratch made = {0};
    for (int i = 0; i < 2; i++)
        made.rows[i] = reserve(&made, rows, sizeof(chunk_row));
    made.runs = reserve(&made, lists * pixels, sizeof(pixel_run));
    made.copies = reserve(&made, pixels, sizeof(pixel_run));
    made.lines = reserve(&made, MAX_LINE_RANGES, sizeof(line_range));
    made.x = reserve(&made, x_floats(plan), sizeof(float));
    made.dy = reserve(&made, copies_dy(plan) ? blocks * pixels : 0, (size_t)dy_step(plan));
    made.sums = reserve(&made, own_sums ? plan->sums.size : 0, sizeof(float));
    return made;
}
