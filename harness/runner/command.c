#include "runner/command.h"

#include "base/files.h"
#include "base/folders.h"
#include "base/process.h"
#include "base/text_buffer.h"
#include "model/abi.h"
#include "model/print.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_UNSUPPORTED = 77, SHELL_SIGNAL_BASE = 128, LOG_LINES_KEPT = 8, LONGEST_LOG_LINE = 200 };

static const double SECONDS_TO_START = 120;
static const char SCRATCH_NAME[] = "convrig-XXXXXX";

typedef struct {
    runner common;
    exchange_settings files;
} command_runner;

/* The folder reaches the shell as an argument and never as text, so no name can split or run. The
 * variable that stands for {dir} is quoted to suit the quotes that the user put around it. */
static char *make_script(const char *command)
{
    char quote = 0;
    text_buffer script;
    FILE *out = text_buffer_open(&script);
    fputs("echo $$ >&3; convrig_dir=$1; exec >\"$2\" 2>&1 3>&-; shift 2; ", out);
    for (const char *at = command; *at; at++) {
        if (strncmp(at, COMMAND_PLACEHOLDER, strlen(COMMAND_PLACEHOLDER)) == 0) {
            fputs(quote == '"' ? "${convrig_dir}"
                  : quote      ? "'\"${convrig_dir}\"'"
                               : "\"${convrig_dir}\"",
                  out);
            at += strlen(COMMAND_PLACEHOLDER) - 1;
            continue;
        }
        if (*at == '\\' && quote != '\'' && at[1])
            fputc(*at++, out);
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = (char)(quote ? 0 : *at);
        fputc(*at, out);
    }
    return text_buffer_close(&script);
}

/* The folder's name differs for each call, which would keep like failures from being grouped. */
static void hide_scratch_name(char *line, const char *scratch)
{
    for (char *at = line; (at = strstr(at, path_name(scratch))); at++)
        memcpy(at, SCRATCH_NAME, sizeof SCRATCH_NAME - 1);
}

/* Its last lines become the evidence, and the very last joins the cause. */
static void quote_log(const char *path, const char *scratch, outcome *result)
{
    char lines[LOG_LINES_KEPT][LONGEST_LOG_LINE], *line = NULL;
    size_t count = 0, capacity = 0;
    FILE *log = fopen(path, "re");
    while (log && getline(&line, &capacity, log) > 0) {
        line[strcspn(line, "\r\n")] = '\0';
        hide_scratch_name(line, scratch);
        if (*line)
            text_set(lines[count++ % LOG_LINES_KEPT], LONGEST_LOG_LINE, "%s", line);
    }
    free(line);
    if (log)
        fclose(log);
    if (count)
        text_append(result->cause, sizeof result->cause, ": %s",
                    lines[(count - 1) % LOG_LINES_KEPT]);
    if (count < 2)
        return;
    text_buffer evidence;
    FILE *out = text_buffer_open(&evidence);
    for (size_t i = count > LOG_LINES_KEPT ? count - LOG_LINES_KEPT : 0; i < count; i++)
        fprintf(out, "| %s\n", lines[i % LOG_LINES_KEPT]);
    result->evidence = text_buffer_close(&evidence);
}

static void judge_exit(int status, outcome *result)
{
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (code > SHELL_SIGNAL_BASE && code <= SHELL_SIGNAL_BASE + SIGSYS)
        status = W_EXITCODE(0, code - SHELL_SIGNAL_BASE);
    if (status)
        outcome_set(result,
                    WIFSIGNALED(status)        ? STATUS_CRASH
                    : code == EXIT_UNSUPPORTED ? STATUS_UNSUPPORTED
                                               : STATUS_ERROR,
                    FAULT_NONE, "the command %s", process_describe_end(status).text);
}

/* The program cannot clean up after SIGKILL, so a shell stands by. It reads the command's process
 * group from a pipe, and then waits for the pipe to close, which the program's death brings on. */
typedef struct {
    pid_t pid;
    int pipe;
} watchdog;

static bool watchdog_start(watchdog *self, char *scratch, error *err)
{
    static char script[] =
        "read -r group <&3 && { read -r _ <&3; kill -KILL -$group 2>/dev/null; }; rm -rf -- \"$0\"";
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_fail(err, "cannot make a pipe: %s", strerror(errno));
    bool ok = process_start((char *[]){"/bin/sh", "-c", script, scratch, NULL}, &(string_list){0},
                            ends[0], &self->pid, err);
    close(ends[0]);
    self->pipe = ends[1];
    return ok;
}

static void watchdog_stop(const watchdog *self)
{
    if (self->pid)
        process_end(self->pid, 0);
    if (self->pipe >= 0)
        close(self->pipe);
}

static void run_script(const char *command, char *folder_path, char *log, const watchdog *guard,
                       double timeout, outcome *result)
{
    char *script = make_script(command);
    pid_t pid;
    error err;
    bool started = process_start((char *[]){"/bin/sh", "-c", script, "sh", folder_path, log, NULL},
                                 &(string_list){0}, guard->pipe, &pid, &err);
    free(script);
    if (!started) {
        outcome_set(result, STATUS_SKIPPED, FAULT_NONE, "%s", err.message);
        return;
    }
    wait_result waited = process_wait(pid, -1, timeout);
    int status = process_end(pid, 0);
    if (waited == WAIT_ENDED)
        judge_exit(status, result);
    else
        outcome_set(result, waited == WAIT_TIMED_OUT ? STATUS_TIMEOUT : STATUS_SKIPPED, FAULT_NONE,
                    "the command did not end within %g s; --timeout allows longer", timeout);
}

static void read_output(const char *folder_path, const char *name, const tensor *output,
                        outcome *result)
{
    char *path = NULL;
    error err;
    if (!array_find(folder_path, name, &path, &err) || (path && !array_read(path, output, &err)))
        outcome_set(result, STATUS_ERROR, FAULT_NONE, "%s",
                    err.message + strlen(folder_path) +
                        strspn(err.message + strlen(folder_path), "/: "));
    else if (!path)
        outcome_set(result, STATUS_ERROR, FAULT_NONE, "the command wrote no %s.npy or %s.bin", name,
                    name);
    free(path);
}

static void call_in_scratch(const command_runner *self, const folder_case *described,
                            const tensor tensors[TENSOR_COUNT], double timeout, outcome *result)
{
    const char *parent = getenv("TMPDIR");
    char *scratch = alloc_format("%s/%s", parent && *parent ? parent : "/tmp", SCRATCH_NAME);
    bool made = mkdtemp(scratch) != NULL;
    unfinished left_over = {folder_remove, made ? scratch : ""};
    unfinished_begin(&left_over);
    char *absolute = made ? path_real(scratch) : NULL;
    char *folder_path = alloc_format("%s/case", absolute ? absolute : scratch);
    char *log = alloc_format("%s/log", scratch);
    error err;
    bool ready = (made && mkdir(folder_path, 0700) == 0) ||
                 error_fail(&err, "cannot make the folder %s: %s", scratch, strerror(errno));
    watchdog guard = {.pipe = -1};
    if (!ready || !watchdog_start(&guard, scratch, &err) ||
        !folder_write(folder_path, described, tensors, (file_format)self->files.format, &err)) {
        outcome_set(result, STATUS_SKIPPED, FAULT_NONE, "%s", err.message);
    } else {
        tensor_id output = problem_output(&described->item.problem);
        run_script(self->common.source, folder_path, log, &guard, timeout, result);
        char *declined = result->status == STATUS_PASS
                             ? folder_declined(folder_path, &described->item.problem)
                             : NULL;
        if (declined)
            outcome_set(result, STATUS_UNSUPPORTED, FAULT_NONE, "%s", declined);
        free(declined);
        if (result->status == STATUS_PASS)
            read_output(folder_path, problem_tensor_name(&described->item.problem, output),
                        &tensors[output], result);
        if (result->status != STATUS_PASS)
            quote_log(log, scratch, result);
    }
    if (made)
        folder_remove(scratch);
    unfinished_end(&left_over);
    watchdog_stop(&guard);
    free(log);
    free(folder_path);
    free(absolute);
    free(scratch);
}

static bool prepare(runner *self, const runner_task *task, int threads, size_t *workspace_bytes)
{
    (void)threads;
    *workspace_bytes = 0;
    task->outcome->math = (uint32_t)((command_runner *)self)->files.math;
    return true;
}

static bool run(runner *self, const runner_task *task, const runner_call *call)
{
    char *name = problem_name(task->problem);
    folder_case described = {{"exec", name, *task->problem, 1},
                             self->layout,
                             true,
                             call->trial->data,
                             call->inputs->seed};
    tensor tensors[TENSOR_COUNT];
    memcpy(tensors, call->inputs->tensors, sizeof tensors);
    tensors[problem_output(task->problem)] = call->output;
    outcome *result = task->outcome;
    call_in_scratch((command_runner *)self, &described, tensors, task->timeout, result);
    free(name);
    if (result->status != STATUS_PASS)
        text_set(result->context, sizeof result->context, "%s", task->when);
    return result->status == STATUS_PASS;
}

static runner *copy(const runner *self)
{
    return alloc_copy(self, 1, sizeof(command_runner));
}

static void print_options(const runner *self, FILE *out)
{
    text_print_option(out, "--exec", self->source);
    exchange_print_options(((const command_runner *)self)->files, out);
}

static short_text spell_math(const runner *self, const char *name)
{
    (void)self;
    return text_short("--math %s", name);
}

runner *command_runner_create(const char *name, const char *command, exchange_settings files)
{
    static const runner_kind kind = {prepare, run, copy, print_options, spell_math};
    /* A script gets the kinds of case that the first release had, and refuses by its exit code. It
     * would misread any later kind, so the user must ask for those. */
    runner common = {&kind,
                     .label = alloc_string(name),
                     .source = alloc_string(command),
                     .given_as = alloc_string(command),
                     .takes = abi_bits(1) | files.takes,
                     .takes_option = "--takes",
                     .layout = exchange_layout(files),
                     .seconds_to_start = SECONDS_TO_START};
    return alloc_copy(&(command_runner){common, files}, 1, sizeof(command_runner));
}
