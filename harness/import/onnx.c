/* ONNX models, through a script that has the onnx package find their shapes. It writes a shape
 * table, or the cause of its failure, to the descriptor that it is told. */
#include "import/import.h"

#include "base/files.h"
#include "base/numbers.h"
#include "base/python.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_TABLE = 256 * MIB, SCRIPT_LACKS_ONNX = 77 };

static bool run_script(const char *python, const char *path, const string_list *input_shapes,
                       int out, int *status, error *err)
{
    string_list words = {0};
    string_list_take(&words, alloc_format("--out-fd=%d", CHILD_SOCKET_FD));
    for (size_t i = 0; i < input_shapes->count; i++)
        string_list_take(&words, alloc_format("--input-shape=%s", input_shapes->items[i]));
    string_list_add(&words, "--");
    /* The script's standard input is not ours. */
    string_list_take(&words, strcmp(path, "/dev/stdin") == 0
                                 ? alloc_format("/proc/%d/fd/0", (int)getpid())
                                 : alloc_string(path));
    pid_t pid;
    bool ok = python_start(python, "_onnx.command", &words, &(string_list){0}, out, &pid, err);
    string_list_free(&words);
    if (!ok)
        return false;
    ok = process_wait(pid, -1, INFINITY) == WAIT_ENDED || error_fail(err, "interrupted");
    *status = process_end(pid, 0);
    return ok;
}

static bool lacks_onnx(int status)
{
    return WIFEXITED(status) && (WEXITSTATUS(status) == SCRIPT_LACKS_ONNX ||
                                 WEXITSTATUS(status) == EXIT_NO_SUCH_PROGRAM);
}

/* The system's packages belong to /usr/bin/python3, which another on the PATH may hide. */
static bool run_with_onnx(const char *path, const string_list *input_shapes, int out, int *status,
                          error *err)
{
    const char *chosen = python_chosen(&(string_list){0});
    const char *pythons[] = {chosen ? chosen : "python3", "/usr/bin/python3"};
    for (int i = 0; i < (pythons[0] == chosen ? 1 : 2); i++) {
        if (!run_script(pythons[i], path, input_shapes, out, status, err))
            return false;
        if (!lacks_onnx(*status))
            return true;
    }
    return error_fail(err,
                      "ONNX models need Python 3 with the onnx package, and %s cannot import it; "
                      "run `pip install onnx` or `apt install python3-onnx`, or set CONVRIG_PYTHON "
                      "to a Python that has it",
                      pythons[0]);
}

static exit_code read_answer(const char *path, const char *answer, int status, layer_set *layers,
                             error *err)
{
    if (status == 0 && import_table("", answer, "left_out", layers, err))
        return EXIT_PASSED;
    if (status == 0) {
        /* A position in the script's table would mean nothing to the user. */
        error cause = *err;
        error_set(err, "%s: %s", path, cause.message + strspn(cause.message, ":0123456789 "));
        return EXIT_BAD_INPUT;
    }
    if (*answer && WIFEXITED(status) && WEXITSTATUS(status) == EXIT_BAD_INPUT) {
        error_set(err, "%s: %s", path, answer);
        return EXIT_BAD_INPUT;
    }
    error_set(err,
              "%s: the script that reads ONNX %s; onnx.checker can tell if the model is damaged",
              path, process_describe_end(status).text);
    return EXIT_NOT_DONE;
}

exit_code import_onnx(const char *path, const string_list *input_shapes, layer_set *layers,
                      error *err)
{
    int out = memfd_create("onnx-layers", MFD_CLOEXEC), status = 0;
    if (out < 0) {
        error_set(err, "cannot make a file in memory: %s", strerror(errno));
        return EXIT_NOT_DONE;
    }
    char *answer = NULL;
    size_t length;
    if (run_with_onnx(path, input_shapes, out, &status, err))
        answer = file_read(text_short("/proc/self/fd/%d", out).text, LARGEST_TABLE, &length, err);
    close(out);
    exit_code code = answer ? read_answer(path, answer, status, layers, err) : EXIT_NOT_DONE;
    free(answer);
    return code;
}
