#include "gradient/item.h"

range pixels_after(gradient_item *item, range span, int64_t index)
{
    bool last = index + 1 == chunks_in(item->plan, span);
    item->next_part = last ? &item->following_part : &item->part;
    if (!last)
        return chunk_at(item->plan, span, index + 1);
    span = item->following_span;
    return length(span) ? chunk_at(item->plan, span, 0) : span;
}

void item_sum(gradient_item *item, range span, void (*add_chunk)(gradient_item *item))
{
    const gradient_plan *plan = item->plan;
    const range taps = item->part.taps;
    if (plan->path != STEM_PATH)
        for (int64_t i = 0; i < round_up(length(taps), plan->tile_taps); i++)
            item->taps[i] = reach_of(plan, min(taps.begin + i, taps.end - 1));
    item->next = (chunk){0};

    for (int64_t i = -1; i < chunks_in(plan, span); i++) {
        item->current = item->next;
        item->next = chunk_of(plan, pixels_after(item, span, i),
                              (chunk_row *)(item->scratch + plan->scratch.rows[(i + 1) % 2]));
        if (i < 0)
            continue;
        item->first_chunk = i == 0;
        if (copies_dy(plan))
            item->dy_copies = dy_copies_of(plan, item->current,
                                           (pixel_run *)(item->scratch + plan->scratch.copies));
        add_chunk(item);
    }
}

int64_t item_list_runs(gradient_item *item)
{
    const gradient_plan *plan = item->plan;
    pixel_run *room = (pixel_run *)(item->scratch + plan->scratch.runs);
    int64_t lists = ceil_div(length(item->part.taps), plan->tile_taps);
    for (int64_t i = 0; i < lists; i++) {
        item->runs[i] = runs_of(plan, item->current, &item->taps[i * plan->tile_taps], room);
        room += item->runs[i].end - item->runs[i].begin;
    }
    item->spare_runs = room;
    item->listed = total_of((run_list){item->runs[0].begin, room});
    return lists;
}

float_blocks item_dy(const gradient_item *item, range filters)
{
    const gradient_plan *plan = item->plan;
    if (!copies_dy(plan))
        return (float_blocks){item->call->y, 0, dy_block_bytes(plan) / (int64_t)sizeof(float)};
    const float_blocks dy = {(float *)(item->scratch + plan->scratch.dy),
                             filters.begin / CONVRIG_C0, plan->chunk_pixels * CONVRIG_C0};
    int64_t lanes = plan->kernels->lanes;
    for (int64_t k = filters.begin / lanes * lanes; k < filters.end; k += lanes) {
        const void *from = bytes_after(item->call->y, channel_bytes(plan, k, dy_block_bytes(plan)));
        copy_terms(plan, &(pixel_copy){from, (float *)lane_of(dy, k), plan->pixel_bytes, CACHE_LINE,
                                       item->dy_copies});
    }
    return dy;
}

void multiply_factors(const gradient_plan *plan, gradient_tile *tile, int vectors,
                      float_blocks blocks, range lanes)
{
    int64_t most = most_factors(plan->kernels, vectors);
    for (int64_t k = lanes.begin; k < lanes.end;) {
        int factors = next_tile(min(lanes.end - k, CONVRIG_C0 - k % CONVRIG_C0), most);
        tile->factors = lane_of(blocks, k);
        plan->outer_product(vectors, factors)(tile);
        tile->sums += factors * tile->sum_stride;
        k += factors;
    }
}
