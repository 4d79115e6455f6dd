#include "gradient/chunk.h"

chunk chunk_of(const gradient_plan *plan, range pixels, chunk_row *room)
{
    const axis deep = plan->deep, down = plan->down, across = plan->across;
    int64_t rows = pixels.begin / across.outputs, slices = rows / down.outputs;
    chunk_row row = {.n = slices / deep.outputs,
                     .o = slices % deep.outputs,
                     .p = rows % down.outputs,
                     .q.begin = pixels.begin % across.outputs};
    chunk made = {room, room};
    while (row.index < length(pixels)) {
        row.q.end = min(row.q.begin + length(pixels) - row.index, across.outputs);
        int64_t d = row.o * deep.stride - deep.pad, h = row.p * down.stride - down.pad;
        int64_t w = row.q.begin * across.stride - across.pad;
        row.x = (row.n * deep.inputs + d) * x_slice_bytes(plan) +
                (h * across.inputs + w) * plan->pixel_bytes;
        row.dy = (row.n * deep.outputs + row.o) * convrig_blocks(plan->problem.k) *
                     dy_block_bytes(plan) +
                 (row.p * across.outputs + row.q.begin) * plan->pixel_bytes;
        *made.end++ = row;

        row.index += length(row.q);
        row.q.begin = 0;
        if (++row.p < down.outputs)
            continue;
        row.p = 0;
        if (++row.o == deep.outputs) {
            row.o = 0;
            row.n++;
        }
    }
    return made;
}

static range outputs_seeing_image(axis along, int64_t tap)
{
    int64_t before = along.pad - tap * along.dilation;
    return (range){ceil_div(before, along.stride), ceil_div(along.inputs + before, along.stride)};
}

tap_reach reach_of(const gradient_plan *plan, int64_t tap)
{
    const axis deep = plan->deep, down = plan->down, across = plan->across;
    int64_t r = tap % down.taps, t = tap / down.taps % deep.taps, s = tap / down.taps / deep.taps;
    return (tap_reach){.o = outputs_seeing_image(deep, t),
                       .p = outputs_seeing_image(down, r),
                       .q = outputs_seeing_image(across, s),
                       .x = t * deep.dilation * x_slice_bytes(plan) +
                            (r * down.dilation * across.inputs + s * across.dilation) *
                                plan->pixel_bytes,
                       .w = tap_offset(plan, tap)};
}

run_list runs_of(const gradient_plan *plan, chunk pixels, const tap_reach *taps, pixel_run *room)
{
    const int64_t x_step = plan->across.stride * plan->pixel_bytes;
    pixel_run *next = room;
    for (const chunk_row *row = pixels.begin; row < pixels.end; row++)
        for (int64_t q = row->q.begin, end; q < row->q.end; q = end) {
            uint32_t seeing = 0;
            end = row->q.end;
            for (int i = 0; i < plan->tile_taps; i++) {
                if (!within(taps[i].o, row->o) || !within(taps[i].p, row->p) || q >= taps[i].q.end)
                    continue;
                seeing |= (uint32_t)(q >= taps[i].q.begin) << i;
                end = min(end, q >= taps[i].q.begin ? taps[i].q.end : taps[i].q.begin);
            }
            if (seeing)
                *next++ = (pixel_run){row->x + (q - row->q.begin) * x_step, dy_offset(plan, row, q),
                                      (int32_t)(end - q), seeing};
        }
    return (run_list){room, next};
}

run_list dy_copies_of(const gradient_plan *plan, chunk pixels, pixel_run *room)
{
    pixel_run *next = room;
    for (const chunk_row *row = pixels.begin; row < pixels.end; row++)
        if (row > pixels.begin && row->p > 0)
            next[-1].pixels += (int32_t)length(row->q);
        else
            *next++ = (pixel_run){row->dy, row->index * dy_step(plan), (int32_t)length(row->q)};
    return (run_list){room, next};
}
