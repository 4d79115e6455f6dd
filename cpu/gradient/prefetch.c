#include "gradient/prefetch.h"

#include <math.h>

typedef struct {
    line_range *first, *end, *limit; /* `first` starts those of the current tensor */
    int64_t lines;
} line_list;

static void add_lines(line_list *list, const void *start, int64_t bytes, int64_t step)
{
    const char *end = bytes_after(start, bytes);
    if (list->end > list->first && list->end[-1].end == start)
        list->end[-1].end = end;
    else if (list->end < list->limit)
        *list->end++ = (line_range){start, end, step};
}

/* The inputs that these outputs see and the ones before them did not. The filter's other rows were
 * read a moment ago. */
static range new_inputs(axis along, range outputs)
{
    int64_t reach = (along.taps - 1) * along.dilation + 1;
    int64_t first_end = outputs.begin * along.stride - along.pad + reach;
    int64_t end = first_end + (length(outputs) - 1) * along.stride;
    return (range){outputs.begin ? max(first_end - min(along.stride, reach), 0) : 0,
                   min(end, along.inputs)};
}

static void add_x(line_list *list, const gradient_plan *plan, const void *x, const chunk_row *row)
{
    const axis deep = plan->deep, across = plan->across;
    range rows = new_inputs(plan->down, (range){row->p, row->p + 1});
    range columns = new_inputs(across, row->q);
    int64_t step = max(CACHE_LINE, across.taps == 1 ? across.stride * plan->pixel_bytes : 0);
    for (int64_t t = 0; t < deep.taps && length(columns) > 0; t++) {
        int64_t d = row->o * deep.stride - deep.pad + t * deep.dilation;
        for (int64_t h = rows.begin; h < rows.end && d >= 0 && d < deep.inputs; h++)
            add_lines(list,
                      bytes_after(x, (row->n * deep.inputs + d) * x_slice_bytes(plan) +
                                         (h * across.inputs + columns.begin) * plan->pixel_bytes),
                      length(columns) * plan->pixel_bytes, step);
    }
}

/* Repeats the lines of a tensor's first block for its other blocks. */
static void add_blocks(line_list *list, int64_t blocks, int64_t block_bytes)
{
    int64_t ranges = list->end - list->first;
    for (const line_range *from = list->first; from < list->end; from++)
        list->lines += blocks * ceil_div(from->end - from->next, from->step);
    for (int64_t i = 0; i < (blocks - 1) * ranges && list->end < list->limit; i++) {
        const line_range *from = list->first + i;
        *list->end++ = (line_range){bytes_after(from->next, block_bytes),
                                    bytes_after(from->end, block_bytes), from->step};
    }
    list->first = list->end;
}

void prefetch_next(gradient_item *item, chunk pixels, range channels, range filters, run_total work)
{
    const gradient_plan *plan = item->plan;
    if (!plan->prefetch)
        return;
    line_range *room = (line_range *)(item->scratch + plan->scratch.lines);
    line_list list = {room, room, room + MAX_LINE_RANGES};

    range blocks = covering(filters, CONVRIG_C0);
    const void *dy = bytes_after(item->call->y, blocks.begin * dy_block_bytes(plan));
    for (const chunk_row *row = pixels.begin; row < pixels.end; row++)
        add_lines(&list, bytes_after(dy, row->dy), length(row->q) * plan->pixel_bytes, CACHE_LINE);
    add_blocks(&list, length(blocks), dy_block_bytes(plan));

    blocks = covering(channels, CONVRIG_C0);
    const void *x = bytes_after(item->call->x, blocks.begin * x_block_bytes(plan));
    for (const chunk_row *row = pixels.begin; row < pixels.end; row++)
        add_x(&list, plan, x, row);
    add_blocks(&list, length(blocks), x_block_bytes(plan));

    /* A run that ends a range prefetches less, and the last lines need time to arrive. */
    double full_runs = 1 - fmin(0.5, 0.5 * (double)(list.end - room) / (double)max(work.runs, 1));
    double pace = 1.25 * (double)list.lines / (full_runs * (double)max(work.pixels, 1));
    item->upcoming = (prefetch_queue){.waiting = room,
                                      .waiting_end = list.end,
                                      .pace = (int64_t)ceil(fmin(pace, 1) * PACE_SCALE)};
}

void prefetch_after(gradient_item *item, int64_t group, chunk current, chunk next, run_total work)
{
    bool last = ++group == item->part.groups.end;
    const dw_part *part = last ? item->next_part : &item->part;
    if (last)
        group = part->groups.begin;
    prefetch_next(item, last ? next : current,
                  of_group(part->channels, group, item->plan->channels),
                  of_group(part->filters, group, item->plan->filters), work);
}
