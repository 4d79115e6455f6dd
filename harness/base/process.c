#include "base/process.h"

#include "base/interrupt.h"
#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The last setting of a name stands. The strings are borrowed. */
static char **environment_with(const string_list *variables)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **all = alloc_zeroed(count + variables->count + 1, sizeof *all);
    memcpy(all, environ, count * sizeof *all);
    for (size_t i = 0; i < variables->count; i++) {
        char *variable = variables->items[i], **place = all;
        while (*place && strncmp(*place, variable, strcspn(variable, "=") + 1) != 0)
            place++;
        *place = variable;
    }
    return all;
}

bool process_start(char *const arguments[], const string_list *variables, int socket, pid_t *pid,
                   error *err)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
        posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO) ||
        (socket >= 0 && posix_spawn_file_actions_adddup2(&files, socket, CHILD_SOCKET_FD)))
        alloc_checked(NULL);

    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

    signal(SIGCHLD, SIG_DFL); /* if it were inherited as ignored, nothing could be waited for */
    char **environment = environment_with(variables);
    int failure = posix_spawn(pid, arguments[0], &files, &attributes, arguments, environment);
    free(environment);
    errno = failure;
    alloc_check_errno();
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return !failure || error_fail(err, "cannot start %s: %s", arguments[0], strerror(failure));
}

/* It is left unreaped, so that its group's id cannot pass to another process. */
static bool has_ended(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

wait_result process_wait(pid_t pid, int fd, double seconds)
{
    /* Time counts by the slices waited, so that a suspended program does not time a kernel out. */
    for (double waited = 0; waited < seconds;) {
        double slice = fmin(seconds - waited, fd >= 0 ? 0.05 : fmin(0.05, 0.0002 + waited / 8));
        struct timespec span = {0, (long)(slice * 1e9)};
        bool ended = waited > 0 && has_ended(pid);
        int ready = ppoll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1,
                          ended ? &(struct timespec){0} : &span, NULL);
        if (ready > 0)
            return WAIT_READABLE;
        if (ended)
            return WAIT_ENDED;
        if (interrupt_requested())
            return WAIT_INTERRUPTED;
        waited += ready == 0 ? fmax(slice, 1e-6) : 0;
    }
    return WAIT_TIMED_OUT;
}

void process_pause(pid_t pid)
{
    siginfo_t info;
    kill(-pid, SIGSTOP);
    kill(pid, SIGSTOP); /* it may have left its group */
    TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)pid, &info, WSTOPPED | WEXITED | WNOWAIT));
}

void process_resume(pid_t pid)
{
    kill(-pid, SIGCONT);
    kill(pid, SIGCONT); /* it may have left its group */
}

int process_end(pid_t pid, double seconds)
{
    process_wait(pid, -1, seconds);
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    return status;
}

short_text process_describe_end(int status)
{
    if (WIFEXITED(status))
        return text_short("exited with code %d", WEXITSTATUS(status));
    int number = WTERMSIG(status);
    return text_short("was killed by signal %d (%s)%s", number, strsignal(number),
                      number == SIGKILL ? ", perhaps for lack of memory" : "");
}
