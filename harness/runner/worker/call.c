/* The checked calls of pack_weights and run: the buffers before them, and the guards after. */
#include "runner/worker/server.h"

#include "base/hash.h"
#include "runner/worker/pinning.h"
#include "tensor/poison.h"

#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MICROSECONDS_A_LOOK = 20000 };

typedef struct {
    server *self;
    const request *message;
    const int *fds;
    bool packing;
    void *pointers[BUFFER_COUNT];
} call_in_hand;

uint32_t server_poison(const server *self, int id, placement where)
{
    if (self->problem.output_dtype & INTEGER_TYPES && where == AGAINST_LOWER)
        return OTHER_INTEGER_POISON;
    if (self->problem.activation && where == AGAINST_LOWER)
        return POSITIVE_POISON;
    return poison_pattern(id == BUFFER_WORKSPACE ? POISON_WORKSPACE : POISON_OUTPUT,
                          self->problem.output_dtype);
}

/* The folder has a link for each thread, and two of its own. */
int64_t count_threads(void)
{
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 ? (int64_t)tasks.st_nlink - 2 : INT32_MAX;
}

/* Gives a buffer its place and its contents for the coming call. */
static bool stage(call_in_hand *call, int id, reply *answer)
{
    server *self = call->self;
    guarded_buffer *buffer = &self->buffers[id];
    placement where = call->message->call.where;
    bool workspace = id == BUFFER_WORKSPACE;
    if (!workspace && call->message->call.misaligned)
        buffer->skew = convrig_type_size(problem_tensor_type(&self->problem, (tensor_id)id));
    if (!workspace || !server_on_device(self)) {
        if (!guarded_place(buffer, workspace ? -1 : call->fds[id], where, answer))
            return false;
        call->pointers[id] = guarded_data(buffer);
        if (workspace || (!buffer->input && !call->message->call.wanted.keep_output))
            poison_fill(call->pointers[id], buffer->bytes, server_poison(self, id, where), 0);
    }
    return !server_on_device(self) || device_stage(self, id, where, &call->pointers[id], answer);
}

static bool stage_all(call_in_hand *call, reply *answer)
{
    for (int id = 0; id < BUFFER_COUNT; id++)
        if (call->self->buffers[id].bytes &&
            (!call->packing || id == TENSOR_W || tensor_is_per_channel((tensor_id)id)) &&
            !stage(call, id, answer))
            return false;
    return true;
}

static void close_written_buffers(server *self)
{
    guarded_close(&self->buffers[problem_output(&self->problem)]);
    guarded_close(&self->buffers[BUFFER_WORKSPACE]);
}

/* A pool's threads stay, so they get one look. Those that the call started are waited for. */
static void watch_threads(int64_t threads_before)
{
    for (int looks = 1; count_threads() > (looks == 1 ? 1 : threads_before) &&
                        looks * MICROSECONDS_A_LOOK * 1e-6 < LONGEST_WATCH;
         looks++)
        usleep(MICROSECONDS_A_LOOK);
}

static bool check_guards(const call_in_hand *call, reply *answer)
{
    server *self = call->self;
    for (int id = 0; id < BUFFER_COUNT; id++) {
        if (!call->pointers[id])
            continue;
        guarded_open(&self->buffers[id]);
        if (!(server_on_device(self) ? device_collect(self, id, answer)
                                     : guarded_check_slack(&self->buffers[id], id, answer)))
            return false;
    }
    return true;
}

static uint64_t hash_output(server *self)
{
    guarded_buffer *output = &self->buffers[problem_output(&self->problem)];
    guarded_open(output);
    return hash_bytes(0, guarded_data(output), output->bytes);
}

/* No guard covers a tensor that a kernel returns, so a late write shows only in a second copy. */
static bool check_returned_output_again(server *self, reply *answer)
{
    uint64_t first = hash_output(self);
    return server_check_status(self, server_fetch_output(self, CONVRIG_OK, false), "run", answer) &&
           (hash_output(self) == first ||
            reply_fail(answer, REPLY_WRONG_OUTPUT,
                       "wrote to the tensor that it returned after the call had returned"));
}

static bool finish_on_host(call_in_hand *call, convrig_status status, int64_t threads_before,
                           reply *answer)
{
    server *self = call->self;
    call_request wanted = call->message->call.wanted;
    status = server_fetch_output(self, status, wanted.watch);
    /* At once, so that a thread that is still at work faults. */
    if (wanted.calls <= 1 && !__libc_single_threaded)
        close_written_buffers(self);
    if (wanted.watch)
        watch_threads(threads_before);
    return server_check_status(self, status, call->packing ? "pack_weights" : "run", answer) &&
           (!wanted.watch || !server_returns_output(self) ||
            check_returned_output_again(self, answer));
}

static bool finish_on_device(const call_in_hand *call, convrig_status status, reply *answer)
{
    server *self = call->self;
    return server_check_status(self, status, call->packing ? "pack_weights" : "run", answer) &&
           (call->packing ? device_check(self->device->finish(), answer)
                          : device_finish(self, answer));
}

static bool call_once(call_in_hand *call, reply *answer)
{
    server *self = call->self;
    if (!python_bind(self, call->pointers, false, answer))
        return false;
    int64_t threads_before = call->message->call.wanted.watch ? count_threads() : 0;
    convrig_call given = server_call(self, call->pointers);
    double start = clock_seconds();
    convrig_status status =
        (call->packing ? self->backend->pack_weights : self->backend->run)(&given, &self->plan);
    double end = clock_seconds();
    if (!(server_on_device(self) ? finish_on_device(call, status, answer)
                                 : finish_on_host(call, status, threads_before, answer)))
        return false;
    end = server_on_device(self) ? clock_seconds() : end;
    answer->call = (call_result){answer->call.calls + 1, fmax(end - start, 0)};
    return check_guards(call, answer);
}

bool server_make_calls(server *self, const request *message, const int *fds, reply *answer)
{
    call_in_hand call = {self, message, fds, message->kind == REQUEST_PACK};
    call_request wanted = message->call.wanted;
    uint64_t before = wanted.calls > 1 ? hash_output(self) : 0;
    double end = clock_seconds() + wanted.seconds;
    bool ok = stage_all(&call, answer);
    /* Threads that shared a core would take turns, and hide their races. */
    if (ok && !server_on_device(self))
        pin_threads(self->library, &self->setup.cpus, self->threads);
    while ((ok = ok && call_once(&call, answer)) && answer->call.calls < wanted.calls &&
           hash_output(self) == before && clock_seconds() < end)
        ok = stage_all(&call, answer);
    if (!server_on_device(self))
        close_written_buffers(self);
    return ok;
}
