/* A layer of few channels leaves most of each block of x empty. So its rows are copied with their
 * padding and without the empty lanes. The terms under a row of taps are then adjacent, and all
 * pixels use the same taps. In 3D each row is followed by the same row at the filter's other
 * depths. */
#include "direct/item.h"

#include <convrig/half.h>

#include <string.h>

static const void *input_pixel(const item *at, int64_t n, int64_t d, int64_t h, int64_t w)
{
    const convrig_problem *problem = &at->plan->problem;
    return (const char *)at->call->x + convrig_x_offset_3d(problem, n, 0, d, h, w) *
                                           (int64_t)convrig_type_size(convrig_input_type(problem));
}

/* The depth, the row and the columns may reach outside the image. */
static void copy_row(const item *at, int64_t n, int64_t d, int64_t h, range columns, float *row)
{
    const direct_plan *plan = at->plan;
    const convrig_problem *problem = &plan->problem;
    const int64_t pixel_bytes = plan->compact_channels * 4 / plan->micro->term_values;
    const int padding = widens_inputs(plan) ? 0 : (int)problem->zero_point_input;
    range inside = {max(columns.begin, 0), min(columns.end, problem->w)};
    char *out = (char *)row;
    if (d >= 0 && d < problem->d && h >= 0 && h < problem->h && length(inside) > 0) {
        memset(out, padding, (size_t)((inside.begin - columns.begin) * pixel_bytes));
        plan->kernels->compact(input_from(at, input_pixel(at, n, d, h, inside.begin)),
                               widens_inputs(plan), length(inside), plan->compact_channels,
                               out + (inside.begin - columns.begin) * pixel_bytes);
        out += (inside.end - columns.begin) * pixel_bytes;
    }
    /* The last term is filled up too. */
    memset(out, padding,
           (size_t)((char *)(row + ceil_div(length(columns) * pixel_bytes, 4)) - out));
}

/* Copies the chunk's inputs one rectangle at a time. A rectangle is part of a row, or whole rows of
 * one image. */
static void copy_chunk(const item *at)
{
    const direct_plan *plan = at->plan;
    const convrig_problem *problem = &plan->problem;
    float *copy = (float *)(at->scratch + plan->scratch.copy);
    const output_strides *sums = &at->sorted.sums;
    int64_t copied = 0;
    for (int64_t pixel = at->pixels.begin; pixel < at->pixels.end;) {
        int64_t row = pixel / problem->q, image = row / problem->p, p = row % problem->p;
        int64_t y = image_offset(problem, sums, image);
        int64_t q = pixel % problem->q, left = at->pixels.end - pixel;
        int64_t across = min(problem->q - q, left);
        int64_t down = across < problem->q ? 1 : min(left / problem->q, problem->p - p);
        for (int64_t i = 0; i < down; i++, pixel += across) {
            int64_t place = pixel - at->pixels.begin;
            list_offsets(at->sorted.x_offsets + place, across,
                         copied + i * problem->stride_h * problem->t * plan->scratch.copy_stride,
                         problem->stride_w * plan->compact_channels / plan->micro->term_values);
            list_offsets(at->sorted.y_offsets + place, across,
                         y + (p + i) * sums->row + q * sums->pixel, sums->pixel);
        }
        int64_t n = image / problem->o;
        int64_t front = image % problem->o * problem->stride_d - problem->pad_front;
        int64_t top = p * problem->stride_h - problem->pad_top;
        int64_t first = q * problem->stride_w - problem->pad_left;
        range columns = {first, first + (across - 1) * problem->stride_w + problem->s};
        for (int64_t i = 0; i < (down - 1) * problem->stride_h + problem->r; i++)
            for (int64_t t = 0; t < problem->t; t++, copied += plan->scratch.copy_stride)
                copy_row(at, n, front + t * problem->dilation_d, top + i, columns, copy + copied);
    }
}

/* Returns the pixel of x under one depth and one row of an output pixel's taps, in the first
 * column. */
static int64_t input_under(const convrig_problem *problem, int64_t pixel, int64_t t, int64_t r)
{
    int64_t row = pixel / problem->q, image = row / problem->p;
    int64_t front = image % problem->o * problem->stride_d - problem->pad_front;
    int64_t d = image / problem->o * problem->d + front + t * problem->dilation_d;
    int64_t h = clamp(row % problem->p * problem->stride_h - problem->pad_top + r, 0, problem->h);
    return (d * problem->h + h) * problem->w + pixel % problem->q * problem->stride_w;
}

/* The part of x under the filter's depth `t` that the next chunk reads and this one does not. */
static prefetch_range next_rows(const item *at, int64_t t)
{
    const convrig_problem *problem = &at->plan->problem;
    int64_t bytes = block_bytes(convrig_input_type(problem));
    int64_t new_row = problem->r - problem->stride_h;
    bool deeper = at->plan->depth_first;
    int64_t next = deeper ? at->pixels.begin + problem->p * problem->q : at->pixels.end;
    int64_t first = input_under(problem, next, t, deeper ? 0 : new_row);
    int64_t last = input_under(problem, next + length(at->pixels), t, new_row);
    /* A chunk that crosses images skips the depths between them. */
    int64_t count = min(
        last - first + (problem->stride_h - 1) * problem->w,
        (ceil_div(length(at->pixels), problem->q) * problem->stride_h + problem->r) * problem->w);
    return (prefetch_range){bytes_after(at->call->x, first * bytes), max(count, 0) * bytes};
}

/* A product prefetches one range, so the pixels are cut into a part for each new depth. */
static void multiply_panel(const item *at, product job, range filters)
{
    const direct_plan *plan = at->plan;
    const convrig_problem *problem = &plan->problem;
    const patch shape = {problem->r * problem->t, plan->compact_row_terms,
                         plan->scratch.copy_stride};
    const range share = {filters.begin - at->filters.begin, filters.end - at->filters.begin};
    int64_t parts = plan->prefetch_x ? min(problem->stride_d, problem->t) : 1;
    for (int64_t i = 0; i < parts; i++) {
        range pixels = partition(length(at->pixels), parts, i);
        job.pixels = length(pixels);
        job.x_offsets = at->sorted.x_offsets + pixels.begin;
        job.y_offsets = at->sorted.y_offsets + pixels.begin;
        if (plan->prefetch_x)
            job.upcoming =
                prefetch_part(next_rows(at, problem->t - parts + i), share, length(at->filters));
        if (job.pixels)
            plan->micro->multiply_patches(&job, &shape);
    }
}

void sum_compact(item *at)
{
    const direct_plan *plan = at->plan;
    const convrig_problem *problem = &plan->problem;
    copy_chunk(at);
    int64_t pixels = length(at->pixels), *x_offsets = at->sorted.x_offsets,
            *y_offsets = at->sorted.y_offsets;
    list_offsets(x_offsets + pixels, TILE_PIXELS, x_offsets[pixels - 1], 0);
    list_offsets(y_offsets + pixels, TILE_PIXELS, y_offsets[pixels - 1], 0);

    product job = {.x = (const float *)(at->scratch + plan->scratch.copy),
                   .relu = problem->needs & CONVRIG_RELU,
                   .prefetch_y = plan->prefetch_y};
    for (panel each = first_panel(plan, at->filters); each.vectors;
         each = next_panel(plan, at->filters, &each)) {
        set_panel(&job, at, &each);
        set_epilogue(&job, at, &each);
        multiply_panel(at, job, each.filters);
    }
}
