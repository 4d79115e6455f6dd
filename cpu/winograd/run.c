/* The loops over items, strips, products and pieces. */
#include "common/parallel.h"
#include "winograd/item.h"

static int64_t input_of(const winograd_item *at, const point_product *of, const piece *part)
{
    return of->point * at->plan->input_stride + input_offset(at, of->phase, part->channels.begin);
}

static int64_t sum_of(const winograd_item *at, const strip *in, const point_product *of,
                      int64_t filter)
{
    return of->point * at->plan->sum_stride + sum_offset(at, filter - in->filters.begin);
}

static void multiply_strip(const winograd_item *at, const strip *in, const int64_t *offsets)
{
    static const float zeros[MAX_STRIP];
    const winograd_plan *plan = at->plan;
    const piece *first = &plan->pieces[in->pieces.begin], *end = &plan->pieces[in->pieces.end];
    step terms = {0};
    product job = {.pixels = at->count,
                   .x_offsets = offsets,
                   .steps = &terms,
                   .steps_end = &terms + 1,
                   .block_stride = at->count * CONVRIG_C0,
                   .pointwise = true,
                   .y_offsets = offsets,
                   .y_block = CONVRIG_C0,
                   .bias = zeros,
                   .prefetch_y = plan->prefetch_points};
    for (int i = 0; i < plan->product_count; i++)
        for (const piece *part = first; part < end; part++) {
            const point_product *of = &plan->products[i];
            const piece *next = part + 1 < end ? part + 1 : first;
            const point_product *of_next =
                next > first ? of : &plan->products[(i + 1) % plan->product_count];
            int64_t x = input_of(at, of, part), y = sum_of(at, in, of, part->of.filters.begin);
            terms.terms = length(part->channels);
            job.x = at->inputs + x;
            job.w = plan->weights + in->w + i * in->product_floats + part->w;
            job.vectors = part->of.vectors;
            for (int v = 0; v < job.vectors; v++)
                job.y[v] = at->sums +
                           sum_of(at, in, of, part->of.filters.begin + v * plan->kernels->lanes);
            job.adds = of->phase > 0 || part->channels.begin > part->of.channels.begin;
            job.prefetch_x = plan->prefetch_points;
            job.next_x = input_of(at, of_next, next) - x;
            job.next_y = sum_of(at, in, of_next, next->of.filters.begin) - y;
            job.upcoming = prefetch_floats(job.w + terms.terms * part->of.width,
                                           length(next->channels) * next->of.width);
            plan->micro->multiply(&job);
        }
}

static void place_tiles(winograd_item *at, int64_t chunk)
{
    const winograd_plan *plan = at->plan;
    const tile_shape *tile = &plan->tile;
    const int64_t tiles = tile_count(&plan->shape, tile);
    const range own = partition(tiles, plan->chunks, chunk);
    at->count = length(own);
    at->next_count = plan->prefetch_next ? min(at->count, tiles - own.end) : 0;
    int64_t column = own.begin % tile->across.tiles, row = own.begin / tile->across.tiles;
    for (int64_t i = 0; i < at->count + at->next_count; row++, column = 0) {
        int64_t image = row / tile->down.tiles;
        tile_place place = {image / tile->deep.tiles, image % tile->deep.tiles,
                            axis_first_output(&tile->down, row % tile->down.tiles), 0};
        for (; column < tile->across.tiles && i < at->count + at->next_count; column++) {
            place.q = axis_first_output(&tile->across, column);
            at->tiles[i++] = place;
        }
    }
}

typedef struct {
    const winograd_plan *plan;
    const convrig_call *call;
} winograd_job;

static void run_item(const void *context, int64_t index, int thread)
{
    const winograd_job *whole = context;
    const winograd_plan *plan = whole->plan;
    const range strips = partition(plan->strip_count, plan->spans, index % plan->spans);
    tile_place tiles[2 * MAX_TILES];
    winograd_item at = {.plan = plan,
                        .tiles = tiles,
                        .call = whole->call,
                        .blocks = blocks_read(plan, strips),
                        .inputs = (float *)whole->call->workspace + thread * plan->thread_floats};
    at.sums = at.inputs + tile_points(&plan->tile) * plan->input_stride;
    place_tiles(&at, index / plan->spans);
    int64_t offsets[MAX_TILES];
    for (int64_t i = 0; i < at.count; i++)
        offsets[i] = i * CONVRIG_C0;

    transform_inputs(&at);
    for (const strip *each = &plan->strips[strips.begin]; each < &plan->strips[strips.end];
         each++) {
        multiply_strip(&at, each, offsets);
        transform_sums(&at, each, each + 1 == &plan->strips[strips.end]);
    }
    if (plan->stream)
        plan->kernels->fence();
}

void winograd_run(const winograd_plan *plan, const convrig_call *call)
{
    run_items(run_item, &(winograd_job){plan, call}, plan->chunks * plan->spans, plan->threads);
}
