#include "runner/worker/fork_server.h"

#include "base/files.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/python.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const double SECONDS_TO_IMPORT = 600, SECONDS_TO_EXIT = 1;

/* One for each environment. A kernel and its baseline share one where they can, so that neither is
 * favoured by how its interpreter happens to lie in memory. */
typedef struct {
    uint64_t environment;
    pid_t pid; /* 0 if it is not running */
    int socket;
} fork_server;

static fork_server *servers;
static size_t server_count;

static fork_server *server_for(const string_list *variables)
{
    uint64_t environment = 0;
    for (size_t i = 0; i < variables->count; i++)
        environment = hash_text(environment, variables->items[i]);
    for (size_t i = 0; i < server_count; i++)
        if (servers[i].environment == environment)
            return &servers[i];
    servers = alloc_grow(servers, server_count, sizeof *servers);
    servers[server_count] = (fork_server){environment};
    return &servers[server_count++];
}

static bool start(fork_server *self, const char *python, const worker_setup *setup,
                  const string_list *variables, error *err)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return error_fail(err, "cannot make a socket for Python: %s", strerror(errno));
    string_list arguments = {0};
    string_list_take(&arguments, installed_path("lib/convrig/python-worker.so"));
    pid_t pid = 0;
    bool ok =
        python_start(python, "_worker.fork_server", &arguments, variables, sockets[1], &pid, err);
    string_list_free(&arguments);
    close(sockets[1]);
    if (!ok) {
        close(sockets[0]);
        return false;
    }
    /* The frameworks size their thread pools as they are imported, which the first request does. */
    sched_setaffinity(pid, sizeof setup->cpus, &setup->cpus);
    *self = (fork_server){self->environment, pid, sockets[0]};
    return true;
}

/* The server forks twice and waits for the first child, which hands the second to this process. */
static bool ask_for_worker(const fork_server *self, const worker_setup *setup, int socket,
                           pid_t *pid)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    bool ok = protocol_send(self->socket, &(request){.kind = REQUEST_LOAD, .setup = *setup},
                            (int[TENSOR_COUNT]){socket, -1, -1, -1, -1, -1}) &&
              process_wait(self->pid, self->socket, SECONDS_TO_IMPORT) == WAIT_READABLE &&
              recv(self->socket, pid, sizeof *pid, 0) == sizeof *pid && *pid > 1;
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    return ok;
}

bool fork_server_start_worker(const worker_setup *setup, const string_list *variables, int socket,
                              pid_t *pid, error *err)
{
    const char *python = python_chosen(variables);
    python = python ? python : "python3";
    fork_server *self = server_for(variables);
    bool was_running = self->pid;
    if (!was_running && !start(self, python, setup, variables, err))
        return false;
    if (ask_for_worker(self, setup, socket, pid))
        return true;
    close(self->socket);
    int status = process_end(self->pid, SECONDS_TO_EXIT);
    self->pid = 0;
    if (was_running && !interrupt_requested()) /* it may have been killed while it was idle */
        return fork_server_start_worker(setup, variables, socket, pid, err);
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NO_SUCH_PROGRAM)
        return error_fail(err, "there is no %s; install Python, or name it in " PYTHON_VARIABLE,
                          python);
    return error_fail(err, "%s %s before it had started a worker", python,
                      process_describe_end(status).text);
}
