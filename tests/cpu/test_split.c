/* How work is shared out, on more cores than the test machine has. */
#include "shell.h"

#include "common/parallel.h"
#include "direct/planner.h"

#include <stdatomic.h>

static const cache_sizes caches = {32 << 10, 512 << 10, 32 << 20};

static void check_cover(const split *cut)
{
    int64_t pixel = 0, filter = 0;
    for (int64_t item = 0; item < split_items(cut); item++) {
        range pixels = split_pixels(cut, item), filters = split_filters(cut, item);
        assert_true(pixels.begin == pixel && filters.begin == filter);
        assert_true(length(pixels) > 0 && length(filters) > 0 && filter % CONVRIG_C0 == 0);
        filter = filters.end % cut->filters;
        pixel = filter ? pixel : pixels.end;
    }
    assert_true(pixel == cut->pixels && filter == 0);
}

/* The threads' mean work over the busiest one's, if none takes from another. */
static double balance(const split *cut, int threads)
{
    int64_t most = 0;
    for (int thread = 0; thread < threads; thread++) {
        range items = partition(split_items(cut), threads, thread);
        int64_t work = 0;
        for (int64_t item = items.begin; item < items.end; item++)
            work += length(split_pixels(cut, item)) * length(split_filters(cut, item));
        most = max(most, work);
    }
    return (double)(cut->pixels * cut->filters) / threads / (double)most;
}

/* Square, and padded to keep its size at stride 1. */
static convrig_problem layer(uint64_t type, int64_t c, int64_t size, int64_t k, int64_t filter,
                             int64_t stride, int64_t groups)
{
    int64_t pad = filter / 2, outputs = ceil_div(size, stride);
    return (convrig_problem){type | CONVRIG_FORWARD,
                             1,
                             c,
                             size,
                             size,
                             k,
                             filter,
                             filter,
                             outputs,
                             outputs,
                             groups,
                             stride,
                             stride,
                             1,
                             1,
                             pad,
                             pad,
                             pad,
                             pad,
                             .d = 1,
                             1,
                             1,
                             1,
                             1};
}

static direct_plan plan_for(const convrig_problem *of, int threads)
{
    direct_plan plan;
    plan_phases(&plan, of,
                &(plan_request){kernels_for(ISA_PORTABLE),
                                micro_kernel_for(ISA_PORTABLE, convrig_input_type(of), 0), caches,
                                threads});
    return plan;
}

static void one_image_keeps_every_thread_busy(void **state)
{
    const convrig_problem layers[] = {
        layer(CONVRIG_F32, 3, 224, 64, 7, 2, 1),    layer(CONVRIG_F32, 64, 56, 64, 1, 1, 1),
        layer(CONVRIG_F32, 256, 14, 256, 3, 1, 1),  layer(CONVRIG_F32, 512, 7, 512, 3, 1, 1),
        layer(CONVRIG_F16, 512, 7, 2048, 1, 1, 1),  layer(CONVRIG_F32, 4096, 1, 4096, 1, 1, 1),
        layer(CONVRIG_F32, 2048, 65, 256, 3, 1, 1), layer(CONVRIG_F32, 32, 112, 32, 3, 1, 32),
        layer(CONVRIG_F32, 960, 7, 960, 3, 1, 960),
    };
    for (size_t i = 0; i < sizeof layers / sizeof *layers; i++) {
        for (int threads = 1; threads <= 64; threads++) {
            const direct_plan plan = plan_for(&layers[i], threads);
            check_cover(&plan.cut);
            if (balance(&plan.cut, threads) < 0.7)
                fail_msg("layer %zu on %d threads: %.2f", i, threads, balance(&plan.cut, threads));
        }
    }
}

static void the_workspace_does_not_grow_with_the_image(void **state)
{
    convrig_problem layers[] = {layer(CONVRIG_F32, 3, 1, 64, 51, 1, 1),
                                layer(CONVRIG_F32, 3, 16000, 64, 7, 2, 1),
                                layer(CONVRIG_BF16, 512, 16000, 4096, 3, 1, 1)};
    layers[0].n = 100000;
    for (size_t i = 0; i < sizeof layers / sizeof *layers; i++) {
        const direct_plan plan = plan_for(&layers[i], 64);
        assert_in_range(plan.scratch.size, 1, 4 * caches.level2);
    }
}

enum { ITEMS = 1000, THREADS = 64 };

static void count_visit(const void *context, int64_t item, int thread)
{
    atomic_fetch_add((atomic_int *)context + item, thread < THREADS ? 1 : ITEMS);
}

static void every_item_runs_once(void **state)
{
    for (int64_t items = 1; items <= ITEMS; items *= 10) {
        atomic_int visits[ITEMS] = {0};
        run_items(count_visit, visits, items, THREADS);
        for (int64_t item = 0; item < ITEMS; item++)
            assert_int_equal(visits[item], item < items);
    }
}

static void count_eighths(const void *context, int64_t item, range part, int thread)
{
    for (int64_t eighth = part.begin; eighth < part.end; eighth++)
        count_visit(context, item * WHOLE_ITEM + eighth, thread);
}

static void tapered_items_run_once_too(void **state)
{
    for (int threads = 1; threads <= 5; threads++)
        for (int64_t items = threads; items <= 3 * threads; items++)
            for (int halvings = 0; halvings <= MAX_HALVINGS; halvings++) {
                atomic_int visits[ITEMS] = {0};
                run_tapered(count_eighths, visits, items, halvings, threads);
                for (int64_t eighth = 0; eighth < ITEMS; eighth++)
                    assert_int_equal(visits[eighth], eighth < items * WHOLE_ITEM);
            }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_image_keeps_every_thread_busy),
        cmocka_unit_test(the_workspace_does_not_grow_with_the_image),
        cmocka_unit_test(every_item_runs_once),
        cmocka_unit_test(tapered_items_run_once_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
