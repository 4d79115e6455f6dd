#include "import/script.h"

#include "base/files.h"
#include "base/numbers.h"
#include "base/python.h"
#include "import/import.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_TABLE = 256 * MIB, SCRIPT_LACKS_PACKAGE = 77 };

static bool run_script(const char *python, const char *module, const char *path,
                       const string_list *options, int out, int *status, error *err)
{
    string_list words = {0};
    string_list_take(&words, alloc_format("--out-fd=%d", CHILD_SOCKET_FD));
    string_list_extend(&words, options);
    string_list_add(&words, "--");
    /* The script's standard input is not ours. */
    string_list_take(&words, strcmp(path, "/dev/stdin") == 0
                                 ? alloc_format("/proc/%d/fd/0", (int)getpid())
                                 : alloc_string(path));
    pid_t pid;
    bool ok = python_start(python, module, &words, &(string_list){0}, out, &pid, err);
    string_list_free(&words);
    if (!ok)
        return false;
    ok = process_wait(pid, -1, INFINITY) == WAIT_ENDED || error_fail(err, "interrupted");
    *status = process_end(pid, 0);
    return ok;
}

static bool lacks_package(int status)
{
    return WIFEXITED(status) && (WEXITSTATUS(status) == SCRIPT_LACKS_PACKAGE ||
                                 WEXITSTATUS(status) == EXIT_NO_SUCH_PROGRAM);
}

/* The system's packages belong to /usr/bin/python3, which another on the PATH may hide. */
static bool run_with_package(const import_script *script, const char *path,
                             const string_list *options, int out, int *status, error *err)
{
    const char *chosen = python_chosen(&(string_list){0});
    const char *pythons[] = {chosen ? chosen : "python3", "/usr/bin/python3"};
    for (int i = 0; i < (pythons[0] == chosen ? 1 : 2); i++) {
        if (!run_script(pythons[i], script->module, path, options, out, status, err))
            return false;
        if (!lacks_package(*status))
            return true;
    }
    return error_fail(
        err,
        "%s need Python 3 with the %s package, and %s cannot import it; run %s, or set "
        "CONVRIG_PYTHON to a Python that has it",
        script->files, script->package, pythons[0], script->install);
}

static exit_code read_answer(const import_script *script, const char *path, const char *answer,
                             int status, layer_set *layers, error *err)
{
    if (status == 0 && import_script_table(answer, layers, err))
        return EXIT_PASSED;
    if (status == 0) {
        error_prefix(err, "%s: ", path);
        return EXIT_BAD_INPUT;
    }
    if (*answer && WIFEXITED(status) && WEXITSTATUS(status) == EXIT_BAD_INPUT) {
        error_set(err, "%s: %s", path, answer);
        return EXIT_BAD_INPUT;
    }
    error_set(err, "%s: the script that reads %s %s; %s", path, script->files,
              process_describe_end(status).text, script->advice);
    return EXIT_NOT_DONE;
}

exit_code import_by_script(const import_script *script, const char *path,
                           const string_list *options, layer_set *layers, error *err)
{
    int out = memfd_create("layers", MFD_CLOEXEC), status = 0;
    if (out < 0) {
        error_set(err, "cannot make a file in memory: %s", strerror(errno));
        return EXIT_NOT_DONE;
    }
    char *answer = NULL;
    size_t length;
    if (run_with_package(script, path, options, out, &status, err))
        answer = file_read(text_short("/proc/self/fd/%d", out).text, LARGEST_TABLE, &length, err);
    close(out);
    exit_code code =
        answer ? read_answer(script, path, answer, status, layers, err) : EXIT_NOT_DONE;
    free(answer);
    return code;
}
