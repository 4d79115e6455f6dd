/* Loading a backend's library, and the device module, with a message for each way it can fail. */
#include "runner/worker/server.h"

#include "base/files.h"
#include "runner/trace/record.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

static bool check_name(const char *name, size_t index, reply *answer)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
    if (!name || !*name)
        return reply_fail(answer, REPLY_ERROR, "its backend at index %zu has no name", index);
    if (name[strspn(name, allowed)] || strlen(name) > LONGEST_BACKEND_NAME)
        return reply_fail(
            answer, REPLY_ERROR,
            "the backend name '%s' must be up to %d letters, digits, '_', '.' and '-'", name,
            LONGEST_BACKEND_NAME);
    return true;
}

static bool check_backend(const convrig_backend *backend, size_t index, reply *answer)
{
    if (backend->abi_version > CONVRIG_ABI_VERSION)
        return reply_fail(
            answer, REPLY_ERROR,
            "it was built for ABI version %u, which is newer than this convrig's (%d)",
            backend->abi_version, CONVRIG_ABI_VERSION);
    if (backend->abi_version == 0)
        return reply_fail(answer, REPLY_ERROR,
                          "its abi_version is 0; set it to CONVRIG_ABI_VERSION");
    if (!check_name(backend->name, index, answer))
        return false;
    const char *flaw = NULL;
    if (!backend->run)
        flaw = "has no run function";
    else if (!name_of(layout_names, backend->layout))
        flaw = "has a layout that is not a convrig_layout";
    else if (backend->memory != CONVRIG_HOST && backend->memory != CONVRIG_CUDA)
        flaw = "has a memory that is not a convrig_memory";
    else if (!(backend->takes & ALL_DTYPES))
        flaw = "lists no type, such as CONVRIG_F32, in `takes`";
    else if (!(backend->takes & ALL_DIRECTIONS))
        flaw = "lists no direction, such as CONVRIG_FORWARD, in `takes`";
    return !flaw || reply_fail(answer, REPLY_ERROR, "the backend '%s' %s", backend->name, flaw);
}

/* dlerror starts with the path, which the program adds itself. */
static const char *loader_error(const char *path)
{
    const char *cause = dlerror();
    size_t length = strlen(path);
    return strncmp(cause, path, length) == 0 && cause[length] == ':' ? cause + length + 2 : cause;
}

static bool open_library(server *self, bool *traced, reply *answer)
{
    const worker_setup *setup = &self->setup;
    self->library = dlopen(setup->library, RTLD_NOW | RTLD_LOCAL);
    if (!self->library)
        return reply_fail(answer, REPLY_ERROR, "%s", loader_error(setup->library));
    *traced = record_find_libraries();
    const convrig_backend *(*backend_at)(size_t) = dlsym(self->library, "convrig_backend_at");
    if (!backend_at)
        return reply_fail(answer, REPLY_UNSUPPORTED,
                          "it does not export the symbol convrig_backend_at; define it in a file "
                          "that includes <convrig/backend.h>");
    self->backend = backend_at(setup->index);
    return true;
}

bool load_backend(server *self, int traceback, reply *answer)
{
    const worker_setup *setup = &self->setup;
    /* Before loading, since thread pools size themselves by the affinity that they find. */
    sched_setaffinity(0, sizeof setup->cpus, &setup->cpus);
    if (!*setup->library)
        return true;
    bool traced = false;
    if (!(self->python ? python_load(self, traceback, answer)
                       : open_library(self, &traced, answer)))
        return false;
    if (!self->backend)
        return true;
    if (!check_backend(self->backend, setup->index, answer))
        return false;
    answer->facts =
        (backend_facts){.takes = abi_taken(self->backend->takes, self->backend->abi_version),
                        .layout = self->backend->layout,
                        .memory = self->backend->memory,
                        .packs_weights = self->backend->pack_weights,
                        .traced = traced};
    text_set(answer->facts.name, sizeof answer->facts.name, "%s", self->backend->name);
    return true;
}

bool load_device(server *self, reply *answer)
{
    const char *path = self->setup.device_module;
    if (self->device)
        return true;
    if (access(path, F_OK) != 0)
        return reply_fail(
            answer, REPLY_UNAVAILABLE,
            "this convrig was built without CUDA; build it again with the CUDA Toolkit");
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const convrig_device *(*device_get)(void) = module ? dlsym(module, "convrig_device_get") : NULL;
    if (!device_get)
        return reply_fail(answer, REPLY_UNAVAILABLE, "%s", dlerror());
    const char *cause = device_get()->open(self->setup.device_index, &self->device_info);
    if (cause)
        return reply_fail(answer, REPLY_UNAVAILABLE, "%s", cause);
    self->device = device_get();
    return true;
}

static int write_path(struct dl_phdr_info *library, size_t size, void *fd)
{
    (void)size;
    return !write_fully(*(int *)fd, library->dlpi_name, strlen(library->dlpi_name) + 1);
}

void list_files(const server *self, int fd)
{
    if (self->python)
        self->python->list_files(fd);
    else
        dl_iterate_phdr(write_path, &fd);
}
