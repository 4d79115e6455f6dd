#include "session/nightly/slurm.h"

#include "base/files.h"
#include "base/numbers.h"
#include "base/process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const double SECONDS_TO_CANCEL = 30;

static void add_each(string_list *words, const char *option, const string_list *values)
{
    for (size_t i = 0; i < values->count; i++)
        string_list_take(words, alloc_format("%s=%s", option, values->items[i]));
}

/* Up to the options of convrig's command. */
static string_list start_words(const invocation *night, const char *out, const char *command)
{
    string_list words = {0};
    string_list_add(&words, "/bin/sh");
    string_list_add(&words, "-c");
    /* The script gets our standard output as its descriptor 3. */
    string_list_add(&words, "exec bash \"$0\" --wait --cancel-if-stopped \"$@\" >&3 3>&-");
    string_list_take(&words, installed_path("share/convrig/slurm.sh"));
    string_list_take(&words, alloc_format("--convrig=%s", night->program));
    string_list_take(&words, alloc_format("--shards=%" PRId64, night->nightly.shards));
    string_list_take(&words, alloc_format("--out=%s", out));
    add_each(&words, "--sbatch", &night->nightly.sbatch_options);
    string_list_add(&words, "--");
    string_list_add(&words, command);
    string_list_add(&words, "--all-plugins");
    string_list_take(&words, alloc_format("--label=%s", night->label));
    return words;
}

/* Frees `words`. */
static exit_code run_script(string_list *words, const nightly_folder *folder)
{
    string_list_take(words, NULL);
    fflush(stdout);
    /* It inherits the lock, which then lasts as long as the jobs even if this process is killed. */
    int lock = fcntl(folder->lock, F_DUPFD, CHILD_SOCKET_FD + 1);
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, CHILD_SOCKET_FD + 1);
    pid_t pid;
    error err;
    bool started = process_start(words->items, &(string_list){0}, output, &pid, &err);
    if (lock >= 0)
        close(lock);
    if (output >= 0)
        close(output);
    string_list_free(words);
    if (!started)
        return error_print(&err, EXIT_NOT_DONE);
    if (process_wait(pid, -1, INFINITY) == WAIT_INTERRUPTED) {
        kill(-pid, SIGTERM);
        for (double start = clock_seconds(); clock_seconds() < start + SECONDS_TO_CANCEL;)
            if (process_wait(pid, -1, 1) == WAIT_ENDED)
                break;
    }
    int status = process_end(pid, 0);
    return WIFEXITED(status) && WEXITSTATUS(status) <= EXIT_NOT_DONE
               ? (exit_code)WEXITSTATUS(status)
               : EXIT_NOT_DONE;
}

exit_code slurm_keep(const invocation *night, const nightly_folder *folder, const char *logs,
                     const char *out)
{
    string_list words = start_words(night, logs, "keep");
    add_each(&words, "--backend", &night->backends.names);
    add_each(&words, "--plugin", &night->backends.plugins);
    string_list_take(&words, alloc_format("--device=%" PRId64, night->backends.device_index));
    string_list_take(&words, alloc_format("--out=%s", out));
    return run_script(&words, folder);
}

exit_code slurm_run(const invocation *night, const nightly_folder *folder, const char *shards,
                    const char *baseline)
{
    string_list words = start_words(night, shards, "run");
    string_list_take(&words, alloc_format("--baseline=%s", baseline));
    string_list_take(&words, alloc_format("--threshold=%g", 100 * night->threshold));
    string_list_extend(&words, &night->nightly.run_options);
    string_list_extend(&words, &night->operands);
    return run_script(&words, folder);
}
