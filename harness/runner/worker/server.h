/* The worker's side: it loads one backend and answers requests, case after case. */
#ifndef RUNNER_WORKER_SERVER_H
#define RUNNER_WORKER_SERVER_H

#include "runner/worker/protocol.h"
#include "runner/worker/python_hooks.h"

/* A host buffer. It has an address range for each placement, and is mapped in one at most. */
typedef struct {
    size_t bytes; /* 0 if the problem has no such buffer */
    size_t skew;  /* of its start, from an aligned address */
    uint32_t slack_pattern;
    bool input;
    char *range;
    size_t guard, range_bytes;
    char *pages; /* NULL until mapped */
    placement where;
    bool closed; /* between calls, so that an access faults */
} guarded_buffer;

/* Its copy on a GPU, between guard bands. */
typedef struct {
    char *memory;
    size_t total, offset; /* bytes in all, and before the data */
} device_buffer;

typedef struct {
    worker_setup setup;
    void *library;
    const convrig_backend *backend;
    python_hooks *python;        /* NULL unless this process is a Python */
    python_status python_status; /* of its last hook */

    const convrig_device *device;
    convrig_device_info device_info;

    conv_problem problem;
    convrig_problem abi_problem; /* as the backend sees it */
    convrig_plan plan;
    bool planned;
    int threads;
    guarded_buffer buffers[BUFFER_COUNT];
    device_buffer on_device[BUFFER_COUNT];
    void *timing_copies[BUFFER_COUNT];
    double seconds_a_call; /* in the last sample */
    char *eviction_memory;
} server;

/* Start from a zeroed server. The descriptors stay the caller's. */
reply server_answer(server *self, const request *message, const int fds[TENSOR_COUNT]);
/* Releases the plan and its buffers. */
void server_release(server *self);

/* The rest is shared by the files of this folder. A function that takes a reply returns false
 * after setting its status. */

/* server.c */
convrig_call server_call(const server *self, void *const buffers[BUFFER_COUNT]);
bool server_on_device(const server *self);
bool server_check_status(server *self, convrig_status status, const char *function, reply *answer);

/* call.c */
bool server_make_calls(server *self, const request *message, const int *fds, reply *answer);
/* What the output or the workspace holds on entry. */
uint32_t server_poison(const server *self, int id, placement where);
int64_t count_threads(void);

/* load.c */
bool load_backend(server *self, int traceback, reply *answer);
bool load_device(server *self, reply *answer);
void list_files(const server *self, int fd);

/* python.c */
bool python_load(server *self, int traceback, reply *answer);
/* Fails the reply with the cause of the last hook's status. */
bool python_explain(const server *self, reply *answer);
/* Before calls on these buffers. This and the two below suit any backend. */
bool python_bind(server *self, void *const buffers[BUFFER_COUNT], bool timed, reply *answer);
/* Whether the kernel returns its output, and leaves the output's buffer to server_fetch_output. */
bool server_returns_output(const server *self);
/* Passes on a status that is not OK. `again` says that the same output will be fetched again. */
convrig_status server_fetch_output(server *self, convrig_status so_far, bool again);

/* guards.c */
bool guarded_place(guarded_buffer *buffer, int fd, placement where, reply *answer);
/* A closed buffer cannot be touched until it is opened or placed again. */
void guarded_close(guarded_buffer *buffer);
void guarded_open(guarded_buffer *buffer);
void *guarded_data(const guarded_buffer *buffer);
bool guarded_check_slack(const guarded_buffer *buffer, int id, reply *answer);
/* Fails the reply with a write at `offset` from the start of the buffer's data. */
bool guarded_report_write(const guarded_buffer *buffer, int id, violation_kind kind, int64_t offset,
                          reply *answer);
void guarded_free(guarded_buffer *buffer);
/* What an access to `address` means. Safe in a signal handler. */
violation guards_explain(const guarded_buffer buffers[BUFFER_COUNT], const void *address);

/* device.c */
bool device_check(const char *cause, reply *answer);
bool device_stage(server *self, int id, placement where, void **pointer, reply *answer);
/* Waits for the device, and fetches the output. */
bool device_finish(server *self, reply *answer);
bool device_collect(server *self, int id, reply *answer);
bool device_sample(server *self, sample_request wanted, reply *answer);
bool device_reference(server *self, const conv_problem *problem, const int *fds, reply *answer);
void device_free(server *self);

/* checked_call.c */
/* With the addresses that the elements have among these buffers. */
convrig_checked_call checked_call_in(const server *self, const check_request *wanted,
                                     void *const buffers[BUFFER_COUNT]);
void checked_call_report(const convrig_checked_call *made, sample_result *result);

/* sample.c */
bool host_sample(server *self, sample_request wanted, reply *answer);
void host_sample_free(server *self);

#endif
