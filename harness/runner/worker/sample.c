/* Timing on the host. It uses private copies of the buffers: workers that share theirs warm the
 * cache for one another. */
#include "runner/worker/server.h"

#include "base/numbers.h"
#include "runner/worker/pinning.h"
#include "tensor/poison.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 * MIB, CACHE_LINE = 64 };
static const double TOO_LONG_TO_NEED_WARMING = 0.5;

/* Huge pages, where the system gives them, make cache conflicts the same in every worker. */
static void *allocate(size_t bytes)
{
    size_t rounded = round_up(bytes, HUGE_PAGE);
    void *memory = aligned_alloc(HUGE_PAGE, rounded);
    if (memory)
        madvise(memory, rounded, MADV_HUGEPAGE);
    return memory;
}

/* Buffers that all began on a huge page would fall into the same cache sets. */
static size_t stagger(int id)
{
    return (size_t)id * (5 * 4096 + 13 * CACHE_LINE);
}

static bool make_copies(server *self, void *pointers[BUFFER_COUNT], reply *answer)
{
    for (int id = 0; id < BUFFER_COUNT; id++) {
        const guarded_buffer *buffer = &self->buffers[id];
        if (!buffer->bytes)
            continue;
        bool fresh = !self->timing_copies[id];
        if (fresh && !(self->timing_copies[id] = allocate(stagger(id) + buffer->bytes)))
            return reply_fail(answer, REPLY_NO_MEMORY, "cannot allocate %s for timing",
                              text_bytes((double)buffer->bytes).text);
        pointers[id] = (char *)self->timing_copies[id] + stagger(id);
        if (fresh)
            memcpy(pointers[id], guarded_data(buffer), buffer->bytes);
    }
    return true;
}

/* Writes through twice the caches' size, a part from each core so that private caches go too. */
static bool evict_caches(server *self, size_t cache_bytes, reply *answer)
{
    int cores = CPU_COUNT(&self->setup.cpus);
    size_t bytes_each = 2 * cache_bytes / (size_t)cores;
    if (!self->eviction_memory && !(self->eviction_memory = allocate(2 * cache_bytes)))
        return reply_fail(answer, REPLY_NO_MEMORY, "cannot allocate memory to evict the caches");
    for (int core = cores - 1; core >= 0; core--) {
        pin_move_to(&self->setup.cpus, core);
        volatile char *memory = self->eviction_memory + (size_t)core * bytes_each;
        for (size_t offset = 0; offset < bytes_each; offset += CACHE_LINE)
            memory[offset] = 0;
    }
    return true;
}

bool host_sample(server *self, sample_request wanted, reply *answer)
{
    void *pointers[BUFFER_COUNT] = {0};
    if (!make_copies(self, pointers, answer))
        return false;
    tensor_id output = problem_output(&self->problem);
    size_t bytes = self->buffers[output].bytes;
    poison_fill(pointers[output], bytes, poison_pattern(POISON_OUTPUT, self->problem.output_dtype),
                0);
    pin_move_to(&self->setup.cpus, 0);
    pin_threads(self->library, &self->setup.cpus, self->threads);

    /* One call goes untimed, to wake the threads and warm the cache after the worker's stop. */
    const convrig_call call = server_call(self, pointers);
    convrig_status status = self->seconds_a_call < TOO_LONG_TO_NEED_WARMING
                                ? self->backend->run(&call, &self->plan)
                                : CONVRIG_OK;
    int64_t spans = wanted.cold ? wanted.calls : 1;
    for (int64_t span = 0; span < spans; span++) {
        if (wanted.cold && !evict_caches(self, wanted.cache_bytes, answer))
            return false;
        int64_t calls = wanted.calls / spans;
        double start = clock_seconds();
        for (int64_t i = 0; i < calls && status == CONVRIG_OK; i++)
            status = self->backend->run(&call, &self->plan);
        answer->sample.seconds += clock_seconds() - start;
    }
    if (!server_check_status(self, status, "run", answer))
        return false;

    self->seconds_a_call = answer->sample.seconds / (double)wanted.calls;

    void *verified = guarded_data(&self->buffers[output]);
    answer->sample.output_changed = memcmp(verified, pointers[output], bytes) != 0;
    if (answer->sample.output_changed)
        memcpy(verified, pointers[output], bytes);
    return true;
}

void host_sample_free(server *self)
{
    for (int id = 0; id < BUFFER_COUNT; id++) {
        free(self->timing_copies[id]);
        self->timing_copies[id] = NULL;
    }
    free(self->eviction_memory);
    self->eviction_memory = NULL;
    self->seconds_a_call = 0;
}
