#include "cudnn/library.h"

#include "common/failure.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY_NAME "libcudnn.so.9"

cudnn_library cudnn;

/* Prints where the wheel has the library. The current folder is kept off the import path. */
static const char ask_python[] =
    "python3 -c \"import sys; sys.path = [p for p in sys.path if p]; import nvidia.cudnn as m; "
    "print(list(m.__path__)[0] + '/lib/" LIBRARY_NAME "')\" 2>/dev/null </dev/null";

static void *open_wheel(void)
{
    FILE *python = popen(ask_python, "re");
    if (!python)
        return NULL;
    char path[PATH_MAX];
    bool answered = fgets(path, sizeof path, python) != NULL;
    pclose(python);
    if (!answered)
        return NULL;
    path[strcspn(path, "\n")] = '\0';
    return dlopen(path, RTLD_NOW);
}

static const char *open_library(void **library)
{
    const char *named = getenv("CONVRIG_CUDNN");
    if (named && *named) {
        *library = dlopen(named, RTLD_NOW);
        return *library ? NULL : fail("CONVRIG_CUDNN: %s", dlerror());
    }
    *library = dlopen(LIBRARY_NAME, RTLD_NOW);
    if (!*library)
        *library = dlopen(CUDNN_LIBRARY_AT_BUILD, RTLD_NOW);
    if (!*library)
        *library = open_wheel();
    if (!*library)
        return "cuDNN 9 is neither on the library path nor in python3's nvidia-cudnn wheel; "
               "CONVRIG_CUDNN can give the path of " LIBRARY_NAME;
    return NULL;
}

/* In pip's wheels for CUDA 13, NVRTC opens its builtins by bare name and has no path to them, so
 * cuDNN's run-time engines would all fail. It finds a copy that is already loaded. */
static void preload_nvrtc_builtins(void *library)
{
    char folder[PATH_MAX], pattern[PATH_MAX + 64];
    glob_t found;
    if (dlinfo(library, RTLD_DI_ORIGIN, folder) != 0)
        return;
    snprintf(pattern, sizeof pattern, "%s/../../cu13/lib/libnvrtc-builtins.so.*", folder);
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        dlopen(found.gl_pathv[i], RTLD_NOW | RTLD_GLOBAL);
    globfree(&found);
}

const char *cudnn_load(void)
{
    static bool loaded;
    if (loaded)
        return NULL;
    void *library;
    TRY(open_library(&library));
#define RESOLVE(name)                                                                              \
    cudnn.name = dlsym(library, "cudnn" #name);                                                    \
    if (!cudnn.name)                                                                               \
        return "the library that was loaded is not cuDNN 9: it lacks cudnn" #name;
    CUDNN_FUNCTIONS(RESOLVE)
#undef RESOLVE
    preload_nvrtc_builtins(library);
    loaded = true;
    return NULL;
}

const char *cudnn_start(void)
{
    if (cudnn.handle)
        return NULL;
    TRY(cudnn_load());
    cudnnHandle_t handle;
    TRY(cudnn_failure(cudnn.Create(&handle), "cudnnCreate"));
    cudnn.handle = handle;
    return NULL;
}

const char *cudnn_failure(cudnnStatus_t status, const char *what)
{
    if (status == CUDNN_STATUS_SUCCESS)
        return NULL;
    char detail[256] = "";
    cudnn.GetLastErrorString(detail, sizeof detail);
    detail[strcspn(detail, "\n")] = '\0';
    return fail("%s: %s%s%s", what, cudnn.GetErrorString(status), *detail ? ": " : "", detail);
}
