#include "common/parallel.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <omp.h>
#include <stdalign.h>
#include <stdatomic.h>

typedef struct {
    alignas(CACHE_LINE) _Atomic int64_t next;
    int64_t end;
} stretch;

static int64_t take(stretch *from)
{
    /* Reading first leaves a finished stretch's line shared among the threads that look at it. */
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
    stretch stretches[threads];
    for (int i = 0; i < threads; i++) {
        range own = share(items, threads, i);
        atomic_init(&stretches[i].next, own.begin);
        stretches[i].end = own.end;
    }
    /* The count is named because OpenBLAS's OpenMP build lowers the default to one. */
#pragma omp parallel num_threads(threads)
    {
        int thread = omp_get_thread_num();
        for (int i = 0; i < threads; i++) {
            stretch *from = &stretches[(thread + i) % threads];
            for (int64_t item = take(from); item < from->end; item = take(from))
                work(context, item, thread);
        }
    }
}
