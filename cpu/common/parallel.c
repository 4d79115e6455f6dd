#include "common/parallel.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <omp.h>
#include <stdalign.h>
#include <stdatomic.h>

typedef struct {
    alignas(CACHE_LINE) _Atomic int64_t next;
    int64_t end;
} work_queue;

static int64_t take(work_queue *from)
{
    /* Read before adding. Every thread checks each empty queue, and a write would take its cache
     * line away from the others. */
    int64_t item = atomic_load_explicit(&from->next, memory_order_relaxed);
    return item < from->end ? atomic_fetch_add_explicit(&from->next, 1, memory_order_relaxed)
                            : item;
}

void run_items(item_function *work, const void *context, int64_t items, int threads)
{
    if (threads == 1 || items == 1) {
        for (int64_t item = 0; item < items; item++)
            work(context, item, 0);
        return;
    }
    work_queue queues[threads];
    for (int i = 0; i < threads; i++) {
        range own = partition(items, threads, i);
        atomic_init(&queues[i].next, own.begin);
        queues[i].end = own.end;
    }
    /* num_threads is explicit because OpenBLAS's OpenMP build lowers the default to one. */
#pragma omp parallel num_threads(threads)
    {
        int thread = omp_get_thread_num();
        for (int i = 0; i < threads; i++) {
            work_queue *from = &queues[(thread + i) % threads];
            for (int64_t item = take(from); item < from->end; item = take(from))
                work(context, item, thread);
        }
    }
}

typedef struct {
    part_function *work;
    const void *context;
    int64_t items;
    int halvings, threads;
} tapering;

/* The last item of each queue runs in `halvings` + 1 parts, so each queue has `halvings` more
 * indices than items. This finds the queue that `index` is in, and from that the item and its
 * part. */
static void run_part(const void *context, int64_t index, int thread)
{
    const tapering *job = context;
    int64_t least = job->items / job->threads + job->halvings, longer = job->items % job->threads;
    int64_t owner = max(index / (least + 1), (index - longer) / least);
    int64_t item = index - owner * job->halvings;
    int64_t last = partition(job->items, job->threads, owner).end - 1;
    range part = {0, WHOLE_ITEM};
    if (item >= last) {
        int64_t left = WHOLE_ITEM >> (item - last);
        part = (range){WHOLE_ITEM - left,
                       item - last < job->halvings ? WHOLE_ITEM - left / 2 : WHOLE_ITEM};
    }
    job->work(job->context, min(item, last), part, thread);
}

void run_tapered(part_function *work, const void *context, int64_t items, int halvings, int threads)
{
    run_items(run_part, &(tapering){work, context, items, halvings, threads},
              items + halvings * threads, threads);
}
