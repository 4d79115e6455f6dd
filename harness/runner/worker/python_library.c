/* The entries of the library that makes a Python process a worker. */
#include "base/process.h"
#include "runner/worker/protocol.h"
#include "runner/worker/serve.h"

#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

/* In the fork server. Returns the socket of the worker that is wanted, or -1 at the end. */
EXPORTED int convrig_receive_worker(char path[PATH_MAX]);
EXPORTED void convrig_serve(python_hooks *hooks);

int convrig_receive_worker(char path[PATH_MAX])
{
    static request message;
    int fds[TENSOR_COUNT];
    if (!protocol_receive(CHILD_SOCKET_FD, &message, fds))
        return -1;
    memcpy(path, message.setup.library, PATH_MAX);
    return fds[0];
}

void convrig_serve(python_hooks *hooks)
{
    serve(hooks);
}
