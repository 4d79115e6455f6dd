/* The messages between the program and a worker: one request, then one reply, over a socket.
 * Tensors go as memfd descriptors beside the request. Both ends are of the same build. */
#ifndef RUNNER_WORKER_PROTOCOL_H
#define RUNNER_WORKER_PROTOCOL_H

#include "check/runner.h"
#include "model/abi.h"

#include <convrig/device.h>

#include <limits.h>
#include <sched.h>

enum { LONGEST_OPTIONS = 1024, LONGEST_BACKEND_NAME = 127 };

/* The tensors' ids, then the workspace. */
enum { BUFFER_WORKSPACE = TENSOR_COUNT, BUFFER_COUNT };

typedef enum {
    REQUEST_LOAD,
    REQUEST_PREPARE,
    REQUEST_PACK,
    REQUEST_RUN,
    REQUEST_SAMPLE,
    REQUEST_RELEASE,
    REQUEST_PROBE_DEVICE,
    REQUEST_DEVICE_PEAK,
    REQUEST_REFERENCE,
    REQUEST_LIBRARIES,      /* writes their paths to the first descriptor, each with its NUL */
    REQUEST_REPEAT_OVERRUN, /* after the reply that reported the write; see overrun.h */
} request_kind;

/* The descriptors that may come with REQUEST_LOAD. */
enum { LOAD_FD_TRACE, LOAD_FD_TRACEBACK };

typedef struct {
    char library[PATH_MAX]; /* or a Python file; empty for a worker that only uses the device */
    size_t index;
    char options[LONGEST_OPTIONS];
    char device_module[PATH_MAX];
    bool emulated; /* the module is a stand-in, whose times mean nothing */
    int device_index;
    cpu_set_t cpus;
} worker_setup;

typedef struct {
    request_kind kind;
    union {
        worker_setup setup;
        struct {
            conv_problem problem;
            int threads;
        } prepare;
        struct {
            placement where;
            bool misaligned;
            call_request wanted;
        } call;
        sample_request sample;
        convrig_device_roof roof;
    };
} request;

typedef struct {
    char name[LONGEST_BACKEND_NAME + 1]; /* empty past the library's last backend */
    uint64_t takes;
    convrig_layout layout;
    convrig_memory memory;
    bool packs_weights;
    bool traced; /* built with the compiler's coverage tracing */
} backend_facts;

typedef enum {
    VIOLATION_NONE,
    VIOLATION_OUTSIDE,     /* touched memory beside a buffer */
    VIOLATION_INPUT,       /* wrote to an input */
    VIOLATION_OLD_ADDRESS, /* used a buffer's address from an earlier call */
    VIOLATION_LATE,        /* touched a buffer after the call had returned */
    VIOLATION_STACK,
    VIOLATION_MISALIGNED,   /* or an address that no memory could have */
    VIOLATION_WILD_ADDRESS, /* near no buffer; `offset` is the address */
} violation_kind;

typedef enum { ACCESS_UNKNOWN, ACCESS_READ, ACCESS_WRITE } access_kind;

typedef struct {
    violation_kind kind;
    access_kind access;
    int buffer;
    int64_t offset, buffer_bytes;
} violation;

typedef enum {
    REPLY_OK,
    REPLY_UNSUPPORTED,
    REPLY_UNAVAILABLE,
    REPLY_ERROR,
    REPLY_WRONG_OUTPUT, /* of a kernel that returns its output: the wrong shape, say */
    REPLY_NO_MEMORY,
    REPLY_DEVICE_ERROR,
    REPLY_VIOLATION,
    REPLY_CRASHED, /* this one and those below mean that the worker is gone */
    REPLY_TIMED_OUT,
    REPLY_INTERRUPTED,
    REPLY_NO_WORKER,
} reply_status;

typedef struct {
    reply_status status;
    char note[768];
    violation violation;
    char source_line[160]; /* of a crash, or ""; the program fills it in */
    backend_facts facts;
    uint32_t math;
    bool has_threads; /* other than the one that waits for the next request */
    size_t workspace_bytes;
    char device[128], versions[256];
    double peak;
    call_result call;
    sample_result sample;
} reply;

/* Sets the status and the note, and returns false. */
__attribute__((format(printf, 3, 4))) bool reply_fail(reply *answer, reply_status status,
                                                      const char *format, ...);

/* A kernel may have overwritten its worker's memory, or written to the socket. False if the reply
 * has a value that no worker sends. Otherwise it is safe to use. */
bool reply_is_sound(const reply *answer);

/* `fds` has one for each tensor, or -1, and may be NULL. */
bool protocol_send(int socket, const request *message, const int *fds);
/* The descriptors become the caller's. False at the end of the stream. */
bool protocol_receive(int socket, request *message, int fds[TENSOR_COUNT]);

#endif
