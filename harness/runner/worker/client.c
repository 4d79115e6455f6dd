#include "runner/worker/client.h"

#include "base/files.h"
#include "base/python.h"
#include "runner/trace/source_lines.h"
#include "runner/worker/address_space.h"
#include "runner/worker/fork_server.h"
#include "runner/worker/gpu_hold.h"
#include "runner/worker/server.h"
#include "runner/worker/stack.h"
#include "runner/worker/traceback.h"

#include <errno.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

static const double SECONDS_TO_EXIT = 5, LEAST_SECONDS_TO_LOAD = 5, SECONDS_FOR_A_DEVICE = 120;
/* A Python file may build an extension as it is imported. */
static const double LEAST_SECONDS_TO_IMPORT = 600;
enum { LONGEST_PATH_SHOWN = 100 };

worker worker_describe(const char *library, const cpu_set_t *cpus, int device_index)
{
    worker self = {.setup = {.device_index = device_index, .cpus = *cpus}};
    char *built_in = installed_path("lib/convrig/cuda-device.so");
    const char *chosen = getenv("CONVRIG_DEVICE_MODULE");
    text_set(self.setup.device_module, PATH_MAX, "%s", chosen ? chosen : built_in);
    text_set(self.setup.library, PATH_MAX, "%s", library);
    self.setup.emulated = chosen;
    free(built_in);
    return self;
}

bool worker_is_python(const worker *self)
{
    return is_python_file(self->setup.library);
}

bool worker_running(const worker *self)
{
    return self->pid || self->local_server;
}

/* Gives `answer`, which may be NULL, the line at which a Python crashed. */
static int end_process(worker *self, double seconds, reply *answer)
{
    /* First, since a SIGCONT that meets LeakSanitizer's check at exit makes it hang. */
    process_resume(self->pid);
    close(self->socket);
    int status = process_end(self->pid, seconds);
    self->pid = 0;
    if (self->traceback < 0)
        return status;
    if (answer)
        text_set(answer->source_line, sizeof answer->source_line, "%s",
                 traceback_find_line(self->traceback).text);
    close(self->traceback);
    return status;
}

void worker_stop(worker *self)
{
    if (self->pid)
        end_process(self, SECONDS_TO_EXIT, NULL);
    if (self->local_server)
        server_release(self->local_server);
    free(self->local_server);
    self->local_server = NULL;
}

/* The innermost frame that has a source line. A fault in memcpy is thus its caller's. */
static void receive_source_line(const worker *self, reply *answer)
{
    stack_frame frame;
    for (int count = 0; count < MOST_STACK_FRAMES && !*answer->source_line &&
                        process_wait(self->pid, self->socket, SECONDS_TO_EXIT) == WAIT_READABLE &&
                        recv(self->socket, &frame, sizeof frame, MSG_TRUNC) == sizeof frame;
         count++) {
        frame.library[sizeof frame.library - 1] = '\0';
        source_lines *lines = source_lines_open(frame.library);
        source_line found = lines ? source_lines_find(lines, frame.address) : (source_line){0};
        if (found.file)
            text_set(answer->source_line, sizeof answer->source_line, "%s:%d",
                     strlen(found.file) > LONGEST_PATH_SHOWN ? path_name(found.file) : found.file,
                     found.line);
        source_lines_close(lines);
    }
}

static reply receive(worker *self, const request *message, wait_result waited, double timeout)
{
    reply answer = {0};
    if (waited == WAIT_TIMED_OUT || waited == WAIT_INTERRUPTED) {
        end_process(self, 0, NULL);
        reply_fail(&answer, waited == WAIT_TIMED_OUT ? REPLY_TIMED_OUT : REPLY_INTERRUPTED,
                   "did not return within %g s", timeout);
        return answer;
    }
    /* With MSG_TRUNC the length is that of the whole message, even of one that is too long. */
    ssize_t length =
        waited == WAIT_READABLE ? recv(self->socket, &answer, sizeof answer, MSG_TRUNC) : 0;
    if (length > 0 && (length != sizeof answer || !reply_is_sound(&answer))) {
        end_process(self, 0, NULL);
        return (reply){REPLY_CRASHED, "sent a damaged reply, so the kernel has overwritten its "
                                      "memory or written to its socket"};
    }
    if (length <= 0)
        answer = (reply){.status = REPLY_CRASHED};
    else if (answer.status == REPLY_CRASHED)
        receive_source_line(self, &answer);
    if (answer.status == REPLY_CRASHED)
        reply_fail(&answer, REPLY_CRASHED, "%s",
                   process_describe_end(end_process(self, SECONDS_TO_EXIT, &answer)).text);
    else if (answer.has_threads || message->kind == REQUEST_SAMPLE)
        process_pause(self->pid);
    if (self->pid && *answer.device)
        gpu_hold(self->pid);
    return answer;
}

static reply exchange(worker *self, const request *message, const int *fds, double timeout)
{
    if (self->in_process)
        return server_answer(self->local_server, message, fds);

    /* The program's own OpenMP threads would spin on the worker's cores. */
    omp_pause_resource_all(omp_pause_soft);

    if (message->kind == REQUEST_PREPARE || message->kind == REQUEST_LOAD)
        self->threads =
            message->kind == REQUEST_LOAD ? CPU_COUNT(&self->setup.cpus) : message->prepare.threads;
    double left = address_space_left(self->pid);
    process_resume(self->pid);
    bool sent = protocol_send(self->socket, message, fds);
    wait_result waited = sent ? process_wait(self->pid, self->socket, timeout) : WAIT_ENDED;
    left = fmin(left, address_space_left(self->pid));
    reply answer = receive(self, message, waited, timeout);
    address_space_explain(&answer, left, self->threads);
    return answer;
}

static bool spawn(worker *self, error *err)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return error_fail(err, "cannot make a socket for a worker: %s", strerror(errno));
    char *program = installed_path("lib/convrig/convrig-worker");
    pid_t pid = 0;
    bool started =
        worker_is_python(self)
            ? fork_server_start_worker(&self->setup, &self->environment, sockets[1], &pid, err)
            : process_start((char *[]){program, NULL}, &self->environment, sockets[1], &pid, err);
    free(program);
    close(sockets[1]);
    if (!started)
        close(sockets[0]);
    self->pid = started ? pid : 0;
    self->socket = sockets[0];
    self->traceback = started && worker_is_python(self) ? memfd_create("stack", MFD_CLOEXEC) : -1;
    return started;
}

/* Starts it if it is not running. The reply is that of loading the library. */
static reply worker_start(worker *self, double timeout)
{
    reply answer = {0};
    error err;
    if (worker_running(self))
        return answer;
    if (self->in_process) {
        self->traceback = -1;
        self->local_server = alloc_zeroed(1, sizeof(server));
    } else if (!spawn(self, &err)) {
        reply_fail(&answer, REPLY_NO_WORKER, "%s", err.message);
        return answer;
    }
    answer = exchange(
        self, &(request){.kind = REQUEST_LOAD, .setup = self->setup},
        (int[TENSOR_COUNT]){self->trace ? self->trace->fd : -1, self->traceback, -1, -1, -1, -1},
        fmax(timeout, worker_is_python(self) ? LEAST_SECONDS_TO_IMPORT : LEAST_SECONDS_TO_LOAD));
    /* The library may have been rebuilt since its backends were listed. */
    const backend_facts *before = &self->facts, *now = &answer.facts;
    if ((answer.status == REPLY_OK || answer.status == REPLY_UNSUPPORTED) && *before->name &&
        (strcmp(before->name, now->name) != 0 || before->takes != now->takes ||
         before->layout != now->layout || before->memory != now->memory ||
         before->packs_weights != now->packs_weights))
        reply_fail(&answer, REPLY_ERROR, "its library has changed since the run began");
    if (answer.status == REPLY_OK)
        self->facts = answer.facts;
    else
        worker_stop(self);
    return answer;
}

static void find_line_of_overrun(worker *self, reply *answer, double timeout)
{
    source_lines *lines = source_lines_open(self->setup.library);
    if (!lines)
        return;
    source_lines_close(lines);
    reply again = exchange(self, &(request){.kind = REQUEST_REPEAT_OVERRUN}, NULL, timeout);
    memcpy(answer->source_line, again.source_line, sizeof answer->source_line);
}

reply worker_ask(worker *self, const request *message, const int *fds, double timeout)
{
    reply answer = worker_start(self, timeout);
    if (answer.status != REPLY_OK)
        return answer;
    answer = exchange(self, message, fds, timeout);
    if (answer.status == REPLY_VIOLATION && answer.violation.kind == VIOLATION_OUTSIDE &&
        message->kind == REQUEST_RUN && self->facts.memory == CONVRIG_HOST && !self->in_process)
        find_line_of_overrun(self, &answer, timeout);
    return answer;
}

reply worker_ask_device(const worker *like, const request *message)
{
    worker own = {.setup = like->setup, .in_process = like->in_process};
    own.setup.library[0] = '\0';
    reply answer = worker_ask(&own, message, NULL, SECONDS_FOR_A_DEVICE);
    worker_stop(&own);
    return answer;
}
