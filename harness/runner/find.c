/* Lists the backends of each library by loading it in a worker.
 *
 * The built-in ones are whatever lies in the backends folder: NAME.so is a module, NAME.missing
 * holds the reason that one was not built, NAME.opt-in the reason that one must be named, and
 * NAME.hint what to do if one will not load. NAME.python names a file of the Python package. */
#include "runner/find.h"

#include "base/files.h"
#include "base/python.h"
#include "runner/plugin.h"

#include <errno.h>
#include <stdlib.h>

enum { MOST_BACKENDS_IN_A_LIBRARY = 1000 };
static const double SECONDS_TO_LOAD = 60;

typedef struct {
    const backend_choice *choice;
    const machine *host;
    backend_list *found;
} search;

/* A built-in backend that runs only when named gives way, so that adding one breaks no plug-in. */
static bool take_name(backend_list *found, const char *name, const char *library, error *err)
{
    const backend *other = backend_list_find(found, name);
    bool gives_way = other && other->opt_in;
    if (gives_way)
        backend_list_remove(found, other);
    if (!other || gives_way)
        return true;
    if (other->runner->source && strcmp(other->runner->source, library) == 0 &&
        is_python_file(library))
        return error_fail(err, "two of its kernels are named '%s'; give each its own `name`", name);
    if (other->runner->source && strcmp(other->runner->source, library) == 0)
        return error_fail(err,
                          "the name '%s' is already taken by its own backend at index %td; "
                          "convrig_backend_at must return NULL after the last",
                          name, other - backend_list_find_source(found, library));
    return error_fail(err, "the name '%s' is already taken by %s", name,
                      other->runner->given_as ? other->runner->given_as : "a built-in backend");
}

library_status backends_list_library(const backend_choice *choice, const machine *host,
                                     const char *library, const char *given_as,
                                     const string_list *environment, backend_list *found,
                                     error *err)
{
    double timeout = choice->timeout ? choice->timeout : SECONDS_TO_LOAD;
    worker lister = worker_describe(library, &host->cpus, (int)choice->device_index);
    lister.environment = *environment;
    if (choice->in_process && worker_is_python(&lister)) {
        error_set(err, "--in-process is for shared libraries; Python always runs in a worker");
        return LIBRARY_FAILED;
    }
    reply answer = {0};
    bool ok = true;
    for (size_t index = 0; ok && index < MOST_BACKENDS_IN_A_LIBRARY; index++) {
        request load = {.kind = REQUEST_LOAD, .setup = lister.setup};
        load.setup.index = index;
        answer = worker_ask(&lister, &load, NULL, timeout);
        if (answer.status != REPLY_OK) {
            ok = error_fail(err, "%s%s",
                            answer.status == REPLY_CRASHED     ? "it crashed while loading: it "
                            : answer.status == REPLY_TIMED_OUT ? "it hung while loading: it "
                                                               : "",
                            answer.note);
            err->not_done = answer.status == REPLY_NO_MEMORY || answer.status == REPLY_NO_WORKER;
        } else if (!*answer.facts.name) {
            ok = index > 0 ||
                 error_fail(err, worker_is_python(&lister)
                                     ? "it has no kernel: put @convrig.kernel() above a function"
                                     : "it has no backend: convrig_backend_at(0) returned NULL");
            break;
        } else if ((ok = take_name(found, answer.facts.name, library, err))) {
            runner *made =
                backend_list_add(found, plugin_runner_create(&load.setup, &answer.facts))->runner;
            made->given_as = alloc_string_or_null(given_as);
            made->environment = string_list_copy(environment);
            made->in_process = choice->in_process;
            if (made->memory == CONVRIG_HOST)
                text_set(made->device, sizeof made->device, "%s", host->processor);
        }
    }
    worker_stop(&lister);
    return ok                                   ? LIBRARY_LISTED
           : answer.status == REPLY_UNSUPPORTED ? LIBRARY_IS_NO_PLUGIN
                                                : LIBRARY_FAILED;
}

static bool add_library(const search *job, const char *library, const char *plugin, error *err)
{
    return backends_list_library(job->choice, job->host, library, plugin, &(string_list){0},
                                 job->found, err) == LIBRARY_LISTED;
}

static char *read_note(const char *folder, const char *name, const char *suffix)
{
    char *path = alloc_format("%s/%s%s", folder, name, suffix);
    char *note = file_line_after(path, "");
    free(path);
    return note;
}

static void add_built_in(const search *job)
{
    char *folder = installed_path("lib/convrig/backends");
    string_list modules = folder_stems(folder, ".so"), absent = folder_stems(folder, ".missing");
    for (size_t i = 0; i < modules.count; i++) {
        char *library = alloc_format("%s/%s.so", folder, modules.items[i]);
        error err;
        if (!add_library(job, library, NULL, &err)) {
            char *hint = read_note(folder, modules.items[i], ".hint");
            error_prefix(&err, "%s%scannot be loaded: ", hint ? hint : "", hint ? "; " : "");
            backend_list_add(job->found, plugin_runner_missing(modules.items[i], err.message));
            free(hint);
        }
        free(library);
    }
    for (size_t i = 0; i < job->found->count; i++)
        job->found->items[i].opt_in =
            read_note(folder, job->found->items[i].runner->label, ".opt-in");
    for (size_t i = 0; i < absent.count; i++) {
        char *reason = read_note(folder, absent.items[i], ".missing");
        backend_list_add(job->found,
                         plugin_runner_missing(absent.items[i], reason ? reason : "not built"));
        free(reason);
    }
    string_list_free(&modules);
    string_list_free(&absent);
    free(folder);
}

static bool is_named(const backend_choice *choice, const char *name)
{
    for (size_t i = 0; i < choice->names.count; i++)
        if (strcmp(runner_name(choice->names.items[i]).text, name) == 0)
            return true;
    return choice->relative_to && strcmp(runner_name(choice->relative_to).text, name) == 0;
}

static void add_python_backend(const search *job, const char *folder, const char *name)
{
    char *file = read_note(folder, name, ".python"), *path = python_package_file(file ? file : "");
    error err = {"it was not named"};
    bool wanted = job->choice->load_all || is_named(job->choice, name);
    if (!wanted || !add_library(job, path, NULL, &err))
        backend_list_add(job->found, plugin_runner_missing(name, err.message));
    backend *added = &job->found->items[job->found->count - 1];
    added->opt_in = alloc_string("it starts Python");
    added->not_loaded = !wanted;
    free(path);
    free(file);
}

/* Starting Python takes seconds, so only those that are wanted are loaded. A plug-in may have one
 * of their names, and keeps it. */
static void add_built_in_python(const search *job)
{
    char *folder = installed_path("lib/convrig/backends");
    string_list names = folder_stems(folder, ".python");
    for (size_t i = 0; i < names.count; i++)
        if (!backend_list_find(job->found, names.items[i]))
            add_python_backend(job, folder, names.items[i]);
    string_list_free(&names);
    free(folder);
}

static bool already_added(const backend_list *found, const char *library)
{
    const backend *first = backend_list_find_source(found, library);
    return first && first->runner->given_as;
}

static bool add_plugin(const search *job, const char *plugin, error *err)
{
    /* An absolute path also keeps dlopen from searching. */
    char *library = path_real(plugin);
    bool ok = library ? already_added(job->found, library) || add_library(job, library, plugin, err)
                      : error_fail(err, "%s", strerror(errno));
    if (!ok && library && (text_has_suffix(plugin, ".c") || text_has_suffix(plugin, ".cu")))
        error_set(err, "it is source code; build it into a shared library first");
    if (!ok && library && text_has_suffix(plugin, ".ipynb"))
        error_set(err, "it is a notebook; call convrig.verify(kernel, ...) in one of its cells");
    if (!ok)
        error_prefix(err, "cannot load the plug-in %s: ", plugin);
    free(library);
    return ok;
}

static bool add_command(const search *job, size_t index, error *err)
{
    const char *command = job->choice->commands.items[index];
    short_text name = index ? text_short("exec-%zu", index + 1) : text_short("exec");
    if (!strstr(command, COMMAND_PLACEHOLDER))
        return error_fail(err, "--exec: the command must have %s where the folder goes",
                          COMMAND_PLACEHOLDER);
    if (!take_name(job->found, name.text, command, err))
        return false;
    backend_list_add(job->found, command_runner_create(name.text, command, job->choice->files));
    return true;
}

bool backends_find(const backend_choice *choice, const machine *host, backend_list *found,
                   error *err)
{
    search job = {choice, host, found};
    add_built_in(&job);
    for (size_t i = 0; i < choice->plugins.count; i++)
        if (!add_plugin(&job, choice->plugins.items[i], err))
            return false;
    for (size_t i = 0; i < choice->commands.count; i++)
        if (!add_command(&job, i, err))
            return false;
    add_built_in_python(&job);
    return true;
}
