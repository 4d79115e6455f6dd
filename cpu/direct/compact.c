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
static void copy_row(const item *at, int64_t n, int64_t d, int64_t h, range columns, float *out)
{
    const convrig_problem *problem = &at->plan->problem;
    range inside = {max(columns.begin, 0), min(columns.end, problem->w)};
    size_t pixel_bytes = (size_t)problem->c * sizeof(float);
    if (d < 0 || d >= problem->d || h < 0 || h >= problem->h || length(inside) <= 0) {
        memset(out, 0, (size_t)length(columns) * pixel_bytes);
        return;
    }
    memset(out, 0, (size_t)(inside.begin - columns.begin) * pixel_bytes);
    at->plan->kernels->compact(convrig_input_type(problem), input_pixel(at, n, d, h, inside.begin),
                               length(inside), problem->c,
                               out + (inside.begin - columns.begin) * problem->c);
    memset(out + (inside.end - columns.begin) * problem->c, 0,
           (size_t)(columns.end - inside.end) * pixel_bytes);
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
                         problem->stride_w * problem->c);
            list_offsets(at->sorted.y_offsets + place, across,
                         y + (p + i) * sums->row + q * sums->pixel, sums->pixel);
        }
        int64_t n = image / problem->o,
                front = image % problem->o * problem->stride_d - problem->pad_front;
        int64_t top = p * problem->stride_h - problem->pad_top;
        int64_t first = q * problem->stride_w - problem->pad_left;
        range columns = {first, first + (across - 1) * problem->stride_w + problem->s};
        for (int64_t i = 0; i < (down - 1) * problem->stride_h + problem->r; i++)
            for (int64_t t = 0; t < problem->t; t++, copied += plan->scratch.copy_stride)
                copy_row(at, n, front + t * problem->dilation_d, top + i, columns, copy + copied);
    }
}

/* Returns the first pixel of x that no output before `pixel` needs. */
static int64_t first_new_input(const convrig_problem *problem, int64_t pixel)
{
    int64_t row = pixel / problem->q, image = row / problem->p;
    int64_t front = image % problem->o * problem->stride_d - problem->pad_front;
    int64_t d = image / problem->o * problem->d + front + (problem->t - 1) * problem->dilation_d;
    int64_t top = row % problem->p * problem->stride_h - problem->pad_top;
    int64_t h = clamp(top + problem->r - problem->stride_h, 0, problem->h);
    return (d * problem->h + h) * problem->w + pixel % problem->q * problem->stride_w;
}

/* The part of x that the next chunk reads and this one does not. */
static prefetch_range next_rows(const item *at)
{
    const convrig_problem *problem = &at->plan->problem;
    int64_t bytes = CONVRIG_C0 * (int64_t)convrig_type_size(convrig_input_type(problem));
    int64_t first = first_new_input(problem, at->pixels.end);
    int64_t last = first_new_input(problem, at->pixels.end + length(at->pixels));
    int64_t count = last - first + (problem->stride_h - 1) * problem->w;
    return (prefetch_range){bytes_after(at->call->x, first * bytes), max(count, 0) * bytes};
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

    const patch shape = {problem->r * problem->t, problem->s * problem->c,
                         plan->scratch.copy_stride};
    const prefetch_range upcoming = plan->prefetch_x ? next_rows(at) : (prefetch_range){0};
    product job = {.pixels = pixels,
                   .x = (const float *)(at->scratch + plan->scratch.copy),
                   .x_offsets = x_offsets,
                   .y_offsets = y_offsets,
                   .relu = problem->needs & CONVRIG_RELU,
                   .prefetch_y = plan->prefetch_y};
    for (panel each = first_panel(plan, at->filters); each.vectors;
         each = next_panel(plan, at->filters, &each)) {
        set_panel(&job, at, &each);
        range part = {each.filters.begin - at->filters.begin, each.filters.end - at->filters.begin};
        job.upcoming = prefetch_part(upcoming, part, length(at->filters));
        plan->kernels->multiply_patches(&job, &shape);
    }
}
