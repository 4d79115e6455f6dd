/* Buffers on a GPU. It has no page protection, so each lies between poisoned bands, and bands and
 * inputs are compared after the call. The host's buffers hold the contents before and after it. */
#include "runner/worker/server.h"

#include "base/numbers.h"
#include "tensor/poison.h"

#include <sys/mman.h>

enum {
    ALIGNMENT = 256,
    SMALLEST_BAND = 16 << 10,
    LARGEST_BAND = 1 * MIB,
    CHUNK = 4 * MIB, /* holds a band and its slack */
};

static unsigned char staging[CHUNK];

static size_t next_chunk(size_t left)
{
    return left < CHUNK ? left : CHUNK;
}

bool device_check(const char *cause, reply *answer)
{
    return !cause || reply_fail(answer, REPLY_DEVICE_ERROR, "%s", cause);
}

static bool upload_poison(const server *self, const device_buffer *copy, size_t from, size_t to,
                          uint32_t pattern, reply *answer)
{
    poison_fill(staging, next_chunk(to - from), pattern, from);
    for (; from < to; from += next_chunk(to - from))
        if (!device_check(self->device->upload(copy->memory + from, staging, next_chunk(to - from)),
                          answer))
            return false;
    return true;
}

static bool poison_contents(const server *self, int id, placement where, reply *answer)
{
    const device_buffer *copy = &self->on_device[id];
    return upload_poison(self, copy, copy->offset, copy->offset + self->buffers[id].bytes,
                         server_poison(self, id, where), answer);
}

static size_t band_for(size_t bytes)
{
    return round_up((size_t)min64(max64((int64_t)bytes, SMALLEST_BAND), LARGEST_BAND), ALIGNMENT);
}

static bool allocate(server *self, int id, reply *answer)
{
    size_t bytes = self->buffers[id].bytes, available = 0;
    double needed = 0;
    for (int other = 0; other < BUFFER_COUNT; other++)
        needed += self->on_device[other].memory ? 0 : (double)self->buffers[other].bytes;
    if (!device_check(self->device->free_bytes(&available), answer))
        return false;
    size_t total =
        round_up(self->buffers[id].skew + bytes, ALIGNMENT) + ALIGNMENT + 2 * band_for(bytes);
    void *memory = NULL;
    if (needed > (double)available || self->device->allocate(total, &memory))
        return reply_fail(answer, REPLY_NO_MEMORY, "needs %s of device memory, and %s is free",
                          text_bytes(needed).text, text_bytes((double)available).text);
    self->on_device[id] = (device_buffer){.memory = memory, .total = total};
    return true;
}

bool device_stage(server *self, int id, placement where, void **pointer, reply *answer)
{
    const guarded_buffer *buffer = &self->buffers[id];
    device_buffer *copy = &self->on_device[id];
    if (!copy->memory && !allocate(self, id, answer))
        return false;
    /* The two placements differ, so that a kernel that keeps an old address goes wrong. */
    copy->offset =
        band_for(buffer->bytes) + (where == AGAINST_UPPER ? ALIGNMENT : 0) + buffer->skew;
    size_t end = copy->offset + buffer->bytes;
    *pointer = copy->memory + copy->offset;
    if (!upload_poison(self, copy, 0, copy->offset, buffer->slack_pattern, answer) ||
        !upload_poison(self, copy, end, copy->total, buffer->slack_pattern, answer))
        return false;
    if (id == BUFFER_WORKSPACE)
        return poison_contents(self, id, where, answer);
    return device_check(self->device->upload(*pointer, guarded_data(buffer), buffer->bytes),
                        answer);
}

static bool check_band(const server *self, int id, size_t from, size_t to, reply *answer)
{
    const guarded_buffer *buffer = &self->buffers[id];
    const device_buffer *copy = &self->on_device[id];
    if (!device_check(self->device->download(staging, copy->memory + from, to - from), answer))
        return false;
    size_t changed = from + poison_find_change(staging, to - from, buffer->slack_pattern, from);
    return changed == to || guarded_report_write(buffer, id, VIOLATION_OUTSIDE,
                                                 (int64_t)changed - (int64_t)copy->offset, answer);
}

/* Sets `changed` to the first byte that differs from the host's buffer, or to its size. */
static bool find_change(const server *self, int id, size_t *changed, reply *answer)
{
    const device_buffer *copy = &self->on_device[id];
    const unsigned char *host = guarded_data(&self->buffers[id]);
    size_t bytes = self->buffers[id].bytes;
    for (*changed = 0; *changed < bytes; *changed += next_chunk(bytes - *changed)) {
        size_t length = next_chunk(bytes - *changed);
        if (!device_check(
                self->device->download(staging, copy->memory + copy->offset + *changed, length),
                answer))
            return false;
        if (memcmp(staging, host + *changed, length) != 0) {
            for (size_t i = 0; staging[i] == host[*changed]; i++)
                ++*changed;
            break;
        }
    }
    return true;
}

static const char *download(const server *self, int id)
{
    const device_buffer *copy = &self->on_device[id];
    const guarded_buffer *buffer = &self->buffers[id];
    return self->device->download(guarded_data(buffer), copy->memory + copy->offset, buffer->bytes);
}

static bool fetch_output(server *self, bool again, reply *answer)
{
    return server_check_status(self, server_fetch_output(self, CONVRIG_OK, again), "run", answer);
}

/* The download waits only for the call's stream, as the kernel's users would. */
bool device_finish(server *self, reply *answer)
{
    int id = (int)problem_output(&self->problem);
    if (!fetch_output(self, true, answer))
        return false;
    bool downloaded = download(self, id) == NULL;
    size_t changed;
    if (!device_check(self->device->finish(), answer) ||
        (!downloaded && !device_check(download(self, id), answer)) ||
        !fetch_output(self, false, answer) || !find_change(self, id, &changed, answer))
        return false;
    return changed == self->buffers[id].bytes ||
           guarded_report_write(&self->buffers[id], id, VIOLATION_LATE, (int64_t)changed, answer);
}

bool device_collect(server *self, int id, reply *answer)
{
    const guarded_buffer *buffer = &self->buffers[id];
    const device_buffer *copy = &self->on_device[id];
    if (!check_band(self, id, 0, copy->offset, answer) ||
        !check_band(self, id, copy->offset + buffer->bytes, copy->total, answer))
        return false;
    size_t changed;
    return !buffer->input ||
           (find_change(self, id, &changed, answer) &&
            (changed == buffer->bytes ||
             guarded_report_write(buffer, id, VIOLATION_INPUT, (int64_t)changed, answer)));
}

typedef struct {
    server *self;
    convrig_call call;
    convrig_status status;
} launcher;

static bool launch(void *context)
{
    launcher *timed = context;
    timed->status = timed->self->backend->run(&timed->call, &timed->self->plan);
    return timed->status == CONVRIG_OK;
}

static bool fetch(void *context)
{
    launcher *timed = context;
    timed->status = server_fetch_output(timed->self, timed->status, false);
    return timed->status == CONVRIG_OK;
}

static void find_pointers(const server *self, void *pointers[BUFFER_COUNT])
{
    for (int id = 0; id < BUFFER_COUNT; id++)
        pointers[id] = self->on_device[id].memory
                           ? self->on_device[id].memory + self->on_device[id].offset
                           : NULL;
}

static bool time_calls(server *self, convrig_sampling how, convrig_sample *sample, reply *answer)
{
    void *pointers[BUFFER_COUNT];
    find_pointers(self, pointers);
    launcher timed = {self, server_call(self, pointers), CONVRIG_OK};
    how.fetch = server_returns_output(self) ? fetch : NULL;
    const char *cause = self->device->time(launch, &timed, how, sample);
    return !cause ||
           (server_check_status(self, timed.status, "run", answer) && device_check(cause, answer));
}

static void add_to_note(reply *answer, const char *words)
{
    text_append(answer->note, sizeof answer->note, "%s%s", *answer->note ? "; " : "", words);
}

static bool time_between_clock_readings(server *self, convrig_sampling how, reply *answer)
{
    convrig_sample sample;
    char before[sizeof answer->note];
    bool throttled_before = self->device->clocks(before, sizeof before);
    if (!time_calls(self, how, &sample, answer))
        return false;
    bool throttled_after = self->device->clocks(answer->note, sizeof answer->note);
    if (throttled_before && !throttled_after)
        text_set(answer->note, sizeof answer->note, "%s", before);
    answer->sample.throttled = throttled_before || throttled_after;
    answer->sample.seconds = self->setup.emulated ? 0 : sample.seconds;
    if (how.checked)
        checked_call_report(how.checked, &answer->sample);
    if (server_returns_output(self))
        add_to_note(answer, "timed by plain launches: only a kernel that fills `out` is captured");
    else if (how.plain)
        add_to_note(answer, "timed by plain launches: run cannot be captured in a graph");
    if (sample.includes_launch)
        add_to_note(answer, "the times include launch latency: run waits for the device");
    return true;
}

bool device_sample(server *self, sample_request wanted, reply *answer)
{
    int output = (int)problem_output(&self->problem);
    void *pointers[BUFFER_COUNT];
    find_pointers(self, pointers);
    convrig_checked_call checked = {0};
    if (wanted.check.wanted)
        checked = checked_call_in(self, &wanted.check, pointers);
    /* A graph's replay would not say where a returned output lies. */
    convrig_sampling how = {wanted.calls, wanted.cold, wanted.plain || server_returns_output(self),
                            wanted.check.wanted ? &checked : NULL};
    convrig_sample untimed;
    if (!python_bind(self, pointers, true, answer) ||
        !time_calls(self, (convrig_sampling){.calls = 1, .plain = how.plain}, &untimed, answer))
        return false;
    answer->sample.capture_failed = untimed.capture_failed;
    if (answer->sample.capture_failed)
        return true;
    /* The poison comes after the untimed call, whose plain launches may do work that the graph
     * lacks. */
    if (!poison_contents(self, output, AGAINST_UPPER, answer) ||
        !poison_contents(self, BUFFER_WORKSPACE, AGAINST_UPPER, answer) ||
        !time_between_clock_readings(self, how, answer) || !fetch_output(self, false, answer))
        return false;

    size_t changed;
    if (!find_change(self, output, &changed, answer))
        return false;
    answer->sample.output_changed = changed != self->buffers[output].bytes;
    return !answer->sample.output_changed ||
           (device_check(download(self, output), answer) && device_collect(self, output, answer));
}

bool device_reference(server *self, const conv_problem *problem, const int *fds, reply *answer)
{
    void *arrays[TENSOR_COUNT] = {0};
    size_t sizes[TENSOR_COUNT] = {0};
    bool ok = true;
    for (tensor_id id = 0; ok && id < TENSOR_COUNT; id++) {
        if (fds[id] < 0)
            continue;
        sizes[id] = (size_t)problem_elements(problem, id) * sizeof(double);
        void *pages = mmap(NULL, sizes[id], PROT_READ | PROT_WRITE, MAP_SHARED, fds[id], 0);
        ok = pages != MAP_FAILED || reply_fail(answer, REPLY_NO_MEMORY, "cannot map its tensors");
        arrays[id] = ok ? pages : NULL;
    }
    convrig_problem plain = abi_problem(problem);
    ok = ok && device_check(self->device->reference(&plain, arrays[TENSOR_X], arrays[TENSOR_W],
                                                    arrays[TENSOR_BIAS], arrays[TENSOR_Y]),
                            answer);
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        if (arrays[id])
            munmap(arrays[id], sizes[id]);
    return ok;
}

void device_free(server *self)
{
    self->device->forget_launch();
    for (int id = 0; id < BUFFER_COUNT; id++) {
        /* A failure here comes from a poisoned context, which the call before has reported. */
        if (self->on_device[id].memory)
            self->device->release(self->on_device[id].memory);
        self->on_device[id] = (device_buffer){0};
    }
}
