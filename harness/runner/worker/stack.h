/* A dying worker follows its last reply with the frames of its stack, one to a message. They come
 * apart from the reply because unwinding a damaged stack may crash too. */
#ifndef RUNNER_WORKER_STACK_H
#define RUNNER_WORKER_STACK_H

#include <limits.h>
#include <stdint.h>

enum { MOST_STACK_FRAMES = 32 };

typedef struct {
    uint64_t address; /* within the library */
    char library[PATH_MAX];
} stack_frame;

/* From a signal handler. It starts at the instruction that faulted. */
void stack_send(int socket);

#endif
