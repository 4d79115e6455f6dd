/* convrig-worker: the process that a shared library's backend lives in. The program starts it;
 * users do not. */
#include "runner/worker/serve.h"

#include "base/process.h"

#include <sys/socket.h>

int main(void)
{
    int type;
    if (getsockopt(CHILD_SOCKET_FD, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0) {
        fputs("convrig-worker is started by convrig; see convrig --help\n", stderr);
        return EXIT_BAD_INPUT;
    }
    serve(NULL);
    return EXIT_PASSED;
}
