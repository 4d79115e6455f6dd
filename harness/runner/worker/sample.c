/* Timing on the host. It uses private copies of the buffers: workers that share theirs warm the
 * cache for one another. */
#include "runner/worker/server.h"

#include "base/numbers.h"
#include "runner/worker/pinning.h"
#include "tensor/poison.h"

#include <math.h>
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
        guarded_buffer *buffer = &self->buffers[id];
        if (!buffer->bytes)
            continue;
        guarded_open(buffer);
        bool fresh = !self->timing_copies[id];
        if (fresh &&
            !(self->timing_copies[id] = allocate(stagger(id) + buffer->skew + buffer->bytes)))
            return reply_fail(answer, REPLY_NO_MEMORY, "cannot allocate %s for timing",
                              text_bytes((double)buffer->bytes).text);
        pointers[id] = (char *)self->timing_copies[id] + stagger(id) + buffer->skew;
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

typedef struct {
    server *self;
    sample_request wanted;
    convrig_call call;
    void *output;
    convrig_status status; /* of the first call that failed */
} timed_loop;

static double time_calls(timed_loop *loop, int64_t calls)
{
    server *self = loop->self;
    convrig_status status = loop->status;
    double start = clock_seconds();
    for (int64_t i = 0; i < calls && status == CONVRIG_OK; i++)
        status = self->backend->run(&loop->call, &self->plan);
    double seconds = clock_seconds() - start;
    loop->status = status;
    return seconds;
}

/* One call goes untimed, to wake the threads and fill the cache. */
static void warm_up(timed_loop *loop)
{
    time_calls(loop, loop->self->seconds_a_call < TOO_LONG_TO_NEED_WARMING);
}

static void poison_output(const timed_loop *loop)
{
    const server *self = loop->self;
    poison_fill(loop->output, self->buffers[problem_output(&self->problem)].bytes,
                poison_pattern(POISON_OUTPUT, self->problem.output_dtype), 0);
}

/* Adds the time of the calls to the sample's. */
static bool time_stretch(timed_loop *loop, int64_t calls, reply *answer)
{
    if (!loop->wanted.cold && calls)
        answer->sample.seconds += time_calls(loop, calls);
    for (int64_t i = 0; loop->wanted.cold && i < calls; i++) {
        poison_output(loop);
        if (!evict_caches(loop->self, loop->wanted.cache_bytes, answer))
            return false;
        answer->sample.seconds += time_calls(loop, 1);
    }
    return true;
}

static void negate_data(const convrig_checked_call *checked)
{
    uint64_t type = checked->negated_type;
    void *data = checked->negated;
    for (size_t i = 0, count = checked->negated_count; i < count; i++)
        convrig_negate(data, type, i);
}

/* Unless the data is negated, this takes so little besides the call that the kernel cannot tell it
 * from the others by the clock. */
static void make_checked_call(timed_loop *loop, convrig_checked_call *checked)
{
    negate_data(checked);
    for (int i = 0; i < CONVRIG_SWAPPED; i++)
        convrig_swap(&checked->swapped[i]);
    checked->seconds = time_calls(loop, 1);
    loop->status = server_fetch_output(loop->self, loop->status, false);
    for (int i = 0; i < CONVRIG_SWAPPED; i++)
        convrig_swap(&checked->swapped[i]);
    negate_data(checked);
}

static bool time_around(timed_loop *loop, convrig_checked_call *checked, reply *answer)
{
    int64_t before = checked->calls_before, after = loop->wanted.calls - before;
    if (!time_stretch(loop, before, answer))
        return false;
    double seconds_before = answer->sample.seconds;
    make_checked_call(loop, checked);
    /* Fetching the output has disturbed the cache. */
    if (server_returns_output(loop->self) && !loop->wanted.cold)
        warm_up(loop);
    if (!time_stretch(loop, after, answer))
        return false;
    checked->seconds_a_timed = fmin(before ? seconds_before / (double)before : INFINITY,
                                    (answer->sample.seconds - seconds_before) / (double)after);
    checked_call_report(checked, &answer->sample);
    return true;
}

bool host_sample(server *self, sample_request wanted, reply *answer)
{
    void *pointers[BUFFER_COUNT] = {0};
    if (!make_copies(self, pointers, answer) || !python_bind(self, pointers, true, answer))
        return false;
    tensor_id output = problem_output(&self->problem);
    timed_loop loop = {self, wanted, server_call(self, pointers), pointers[output], CONVRIG_OK};
    convrig_checked_call checked = {0};
    if (wanted.check.wanted)
        checked = checked_call_in(self, &wanted.check, pointers);
    poison_output(&loop);
    pin_move_to(&self->setup.cpus, 0);
    pin_threads(self->library, &self->setup.cpus, self->threads);

    warm_up(&loop);
    if (!(wanted.check.wanted ? time_around(&loop, &checked, answer)
                              : time_stretch(&loop, wanted.calls, answer)) ||
        !server_check_status(self, server_fetch_output(self, loop.status, false), "run", answer))
        return false;
    self->seconds_a_call = answer->sample.seconds / (double)wanted.calls;

    void *verified = guarded_data(&self->buffers[output]);
    size_t bytes = self->buffers[output].bytes;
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
