/* cuDNN, loaded when it is first needed. It often comes as a Python wheel, where the system's
 * loader does not look, and a machine without it should get a reason and not a loader error. */
#ifndef CUDA_CUDNN_LIBRARY_H
#define CUDA_CUDNN_LIBRARY_H

#include <cudnn.h>

#define CUDNN_FUNCTIONS(X)                                                                         \
    X(GetVersion)                                                                                  \
    X(GetErrorString)                                                                              \
    X(GetLastErrorString)                                                                          \
    X(Create)                                                                                      \
    X(SetStream)                                                                                   \
    X(BackendCreateDescriptor)                                                                     \
    X(BackendDestroyDescriptor)                                                                    \
    X(BackendSetAttribute)                                                                         \
    X(BackendGetAttribute)                                                                         \
    X(BackendFinalize)                                                                             \
    X(BackendExecute)

typedef struct {
#define MEMBER(name) __typeof__(cudnn##name) *(name);
    CUDNN_FUNCTIONS(MEMBER)
#undef MEMBER
    cudnnHandle_t handle; /* one for the process */
} cudnn_library;

extern cudnn_library cudnn;

/* Fills in the functions. Needs no GPU. */
const char *cudnn_load(void);

/* Loads the library and creates the handle, on the current GPU. */
const char *cudnn_start(void);

/* Like cuda_failure. It adds the check that failed, if cuDNN names one. */
const char *cudnn_failure(cudnnStatus_t status, const char *what);

#endif
