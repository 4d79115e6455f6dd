/* From x to an item's transformed inputs: down each column of a tile, then along its rows. */
#include "winograd/item.h"

static range points_inside(const winograd_axis *along, int64_t first)
{
    int64_t spacing = axis_input_step(along);
    range inside = {0, along->points};
    while (length(inside) && first + inside.begin * spacing < 0)
        inside.begin++;
    while (length(inside) && first + (inside.end - 1) * spacing >= along->of.inputs)
        inside.end--;
    return inside;
}

/* One phase of a tile, in the item's first block. */
static tile_inputs inputs_of(const winograd_item *at, const tile_place *place, filter_tap phase)
{
    const tile_shape *tile = &at->plan->tile;
    const convrig_problem *problem = at->call->problem;
    const uint64_t type = convrig_input_type(problem);
    int64_t d = axis_first_input(&tile->deep, place->o, phase.t);
    int64_t h = axis_first_input(&tile->down, place->p, phase.r);
    int64_t w = axis_first_input(&tile->across, place->q, phase.s);
    if (!within((range){0, problem->d}, d))
        return (tile_inputs){.type = type};
    int64_t first = convrig_x_offset_3d(problem, place->n, at->blocks.begin * CONVRIG_C0, d, h, w);
    return (tile_inputs){type,
                         bytes_after(at->call->x, first * (int64_t)convrig_type_size(type)),
                         axis_input_step(&tile->down) * problem->w * CONVRIG_C0,
                         axis_input_step(&tile->across) * CONVRIG_C0,
                         points_inside(&tile->down, h),
                         points_inside(&tile->across, w)};
}

static void transform_tile(const winograd_plan *plan, const tile_inputs *in, float *out)
{
    const int down = plan->tile.down.points, across = plan->tile.across.points;
    half_tile half;
    for (int j = 0; length(in->columns) < across && j < across; j++)
        for (int i = 0; !within(in->columns, j) && i < down; i++)
            memset(half.at[i][j], 0, sizeof half.at[i][j]);
    plan->kernels->transforms[down].inputs_down(in, &half);
    plan->kernels->transforms[across].inputs_across(&half, down, out, plan->input_stride);
}

/* Copies the few channels of one phase to its lanes of a block. The lanes after the channels hold
 * zeros, and a later phase overwrites them. */
static void gather_phase(tile_inputs from, int64_t channels, int64_t lane, half_tile *to)
{
    enum { AT_ONCE = 4 };
    bool at_once = from.type == CONVRIG_F32 && channels <= AT_ONCE && lane + AT_ONCE <= CONVRIG_C0;
    for (int64_t i = from.rows.begin; i < from.rows.end; i++) {
        const void *row =
            bytes_after(from.first, i * from.row_step * (int64_t)convrig_type_size(from.type));
        for (int64_t j = from.columns.begin; at_once && j < from.columns.end; j++)
            memcpy(&to->at[i][j][lane], bytes_after(row, j * from.column_step * 4),
                   AT_ONCE * sizeof(float));
        for (int64_t j = from.columns.begin; !at_once && j < from.columns.end; j++)
            for (int64_t c = 0; c < channels; c++)
                to->at[i][j][lane + c] = convrig_load(from.type, row, j * from.column_step + c);
    }
}

static void transform_shared_block(const winograd_item *at, const filter_tap *phases)
{
    const tile_shape *tile = &at->plan->tile;
    const int64_t channels = at->plan->shape.channels;
    half_tile copy;
    const tile_inputs whole = {CONVRIG_F32,
                               &copy,
                               MAX_POINTS * CONVRIG_C0,
                               CONVRIG_C0,
                               {0, tile->down.points},
                               {0, tile->across.points}};
    for (int64_t i = 0; i < at->count; i++) {
        memset(&copy, 0, sizeof copy);
        for (int64_t phase = 0; phase < tile_phases(tile); phase++)
            gather_phase(inputs_of(at, &at->tiles[i], phases[phase]), channels, phase * channels,
                         &copy);
        transform_tile(at->plan, &whole, at->inputs + i * CONVRIG_C0);
    }
}

/* A few tiles at a time go through the blocks, so that each is placed only once. */
static void transform_blocks(const winograd_item *at, const filter_tap *phases)
{
    enum { AT_ONCE = 32 };
    const winograd_plan *plan = at->plan;
    const convrig_problem *problem = at->call->problem;
    const int64_t plane_bytes = problem->h * problem->w * block_bytes(convrig_input_type(problem));
    for (int64_t first = 0; first < at->count; first += AT_ONCE / plan->phases) {
        int64_t count = min(at->count - first, AT_ONCE / plan->phases);
        tile_inputs all[AT_ONCE], *each = all;
        for (int64_t i = first; i < first + count; i++)
            for (int64_t phase = 0; phase < plan->phases; phase++)
                *each++ = inputs_of(at, &at->tiles[i], phases[phase]);
        for (int64_t block = at->blocks.begin; block < at->blocks.end; block++) {
            each = all;
            for (int64_t i = first; i < first + count; i++)
                for (int64_t phase = 0; phase < plan->phases; phase++, each++) {
                    transform_tile(plan, each,
                                   at->inputs + input_offset(at, phase, block * CONVRIG_C0) +
                                       i * CONVRIG_C0);
                    each->first = bytes_after(each->first, plane_bytes);
                }
        }
    }
}

void transform_inputs(const winograd_item *at)
{
    filter_tap phases[MAX_INPUT_PHASES] = {0};
    for (int64_t phase = 0; phase < tile_phases(&at->plan->tile); phase++)
        phases[phase] = phase_of(&at->plan->tile, phase);
    (at->plan->shares_block ? transform_shared_block : transform_blocks)(at, phases);
}

/* It leaves out the first columns, which the tile on its left has too. */
void prefetch_inputs(const winograd_item *at, int64_t index, int64_t part, int64_t parts)
{
    const convrig_problem *problem = at->call->problem;
    const winograd_axis *down = &at->plan->tile.down, *across = &at->plan->tile.across;
    const tile_place *place = &at->tiles[at->count + index];
    const int64_t size = (int64_t)convrig_type_size(convrig_input_type(problem));
    int64_t top = axis_first_input(down, place->p, 0),
            first = axis_first_input(across, place->q, 0);
    int64_t end = first + (across->outputs - 1) * across->of.stride + across->of.taps;
    int64_t left = max(end - across->outputs * across->of.stride, 0);
    int64_t bytes = (min(end, problem->w) - left) * CONVRIG_C0 * size;
    const range rows =
        partition((down->outputs - 1) * down->of.stride + down->of.taps, parts, part);
    for (int64_t block = at->blocks.begin; block < at->blocks.end; block++) {
        const void *row = bytes_after(
            at->call->x, size * convrig_x_offset_3d(problem, place->n, block * CONVRIG_C0, 0,
                                                    top + rows.begin, left));
        for (int64_t i = 0; i < length(rows);
             i++, row = bytes_after(row, problem->w * CONVRIG_C0 * size))
            for (int64_t done = 0; done < bytes; done += CACHE_LINE)
                prefetch_far_ahead(bytes_after(row, done));
    }
}
