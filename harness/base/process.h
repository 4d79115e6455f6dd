/* Child processes, each in a process group of its own, so that Ctrl-C reaches the program alone
 * and whatever a child starts can be ended with it. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

#include <sys/types.h>

enum { CHILD_SOCKET_FD = 3 };

/* Its standard output goes to standard error, which keeps the table clean. If `socket` is not -1 it
 * becomes the child's CHILD_SOCKET_FD. `variables` are NAME=VALUE, and override inherited ones. */
bool process_start(char *const arguments[], const string_list *variables, int socket, pid_t *pid,
                   error *err);

typedef enum { WAIT_READABLE, WAIT_ENDED, WAIT_TIMED_OUT, WAIT_INTERRUPTED } wait_result;

/* Waits for `fd`, which may be -1, or for the process to end. */
wait_result process_wait(pid_t pid, int fd, double seconds);

/* Returns once all its threads have stopped. */
void process_pause(pid_t pid);
void process_resume(pid_t pid);

/* Gives it `seconds` to end by itself, kills its group, and returns its wait status. */
int process_end(pid_t pid, double seconds);

/* "exited with code 3", "was killed by signal 11 (Segmentation fault)". */
short_text process_describe_end(int status);

#endif
