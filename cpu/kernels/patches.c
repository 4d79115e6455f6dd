/* The micro-kernel on layers of few channels. Their sums are so short that multiply.c's steps would
 * take as long as the products. */
#include "kernels/tile.h"

enum { PREFETCHED_TOGETHER = 4 }; /* cache lines */

SPECIALISED const void *prefetch_lines(const void *next, int64_t bytes)
{
    for (const void *end = bytes_after(next, bytes); next < end;) {
        UNROLLED
        for (int line = 0; line < PREFETCHED_TOGETHER; line++)
            prefetch_far_ahead(bytes_after(next, line * CACHE_LINE));
        next = bytes_after(next, PREFETCHED_TOGETHER * CACHE_LINE);
        KEEP_IN_REGISTER(next);
    }
    return next;
}

/* A row of taps has a multiple of `group` terms. */
SPECIALISED void add_rows(form is, int group, tile *now, const product *job, const patch *shape)
{
    const int64_t width = is.vectors * LANES, gap = (shape->row_stride - shape->row_terms) * 4;
    const int64_t row_floats = shape->row_terms * width;
    const float *w = job->w, *w_end = w + shape->rows * row_floats;
    int64_t bytes = 0;
    do {
        const float *row_end = w + row_floats;
        do {
            KEEP_IN_REGISTER(bytes);
            KEEP_IN_REGISTER(w);
            add_terms(is, now, group, bytes, w);
            bytes += group * 4;
            w += group * width;
        } while (w < row_end);
        bytes += gap;
    } while (w < w_end);
}

SPECIALISED void multiply_tiles(form is, int group, const product *whole, const patch *patches)
{
    /* Copied, since a vector's store may alias anything. */
    const product job = *whole;
    const patch shape = *patches;
    const int64_t bytes_a_tile = job.upcoming.bytes / ceil_div(job.pixels, is.pixels);
    const void *upcoming = job.upcoming.start, *due = upcoming;
    const int64_t *x_offsets = job.x_offsets, *y_offsets = job.y_offsets;
    for (; x_offsets < job.x_offsets + job.pixels; x_offsets += is.pixels, y_offsets += is.pixels) {
        tile now;
        due = bytes_after(due, bytes_a_tile);
        upcoming = prefetch_lines(upcoming, (const char *)due - (const char *)upcoming);
        if (__builtin_expect(job.prefetch_y, 0)) {
            prefetch_outputs(is, job.y, y_offsets, is.pixels * job.y_block * 4);
            prefetch_residual(is, &job, job.y, y_offsets, is.pixels * job.y_block * 4);
        }
        start_from_bias(is, &now, job.bias);
        set_inputs(is, &now, job.x, x_offsets);
        add_rows(is, group, &now, &job, &shape);
        if (__builtin_expect(job.fused != NULL, 0))
            finish_sums(is, &now, whole, y_offsets - job.y_offsets);
        else
            write_sums(is, &now, &job, job.y, y_offsets);
    }
}

typedef void tile_loop(const product *job, const patch *shape);

/* Each form is a function of its own, or the compiler allocates its registers badly. */
#define DEFINE_LOOP(group, vectors)                                                                \
    static void by_##group##_in_##vectors(const product *job, const patch *shape)                  \
    {                                                                                              \
        multiply_tiles((form){MAX_PIXELS(vectors), vectors, false}, group, job, shape);            \
    }

#define DEFINE_LOOPS(group)                                                                        \
    DEFINE_LOOP(group, 1)                                                                          \
    DEFINE_LOOP(group, 2)                                                                          \
    DEFINE_LOOP(group, 3)                                                                          \
    DEFINE_LOOP(group, 4)                                                                          \
    static tile_loop *const by_##group[] = {by_##group##_in_1, by_##group##_in_2,                  \
                                            WIDEST_PANEL > 2 ? by_##group##_in_3 : NULL,           \
                                            WIDEST_PANEL > 3 ? by_##group##_in_4 : NULL};

DEFINE_LOOPS(1)
DEFINE_LOOPS(3)
DEFINE_LOOPS(4)
DEFINE_LOOPS(5)
DEFINE_LOOPS(6)
DEFINE_LOOPS(7)
DEFINE_LOOPS(9)

static tile_loop *const *loops_for(int64_t row_terms, int vectors)
{
    static const struct {
        int group;
        tile_loop *const *loops;
    } choices[] = {{9, by_9}, {7, by_7}, {6, by_6}, {5, by_5}, {4, by_4}, {3, by_3}};
    for (size_t i = 0; unrolls_terms(vectors) && i < sizeof choices / sizeof *choices; i++)
        if (row_terms % choices[i].group == 0)
            return choices[i].loops;
    return by_1;
}

void ISA_NAME(multiply_patches)(const product *job, const patch *shape)
{
    loops_for(shape->row_terms, job->vectors)[job->vectors - 1](job, shape);
}
