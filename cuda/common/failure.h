/* How GPU code reports failure: a function returns NULL on success, else the cause.
 *
 * The text lives in one buffer, and is valid until the next failure. */
#ifndef CUDA_COMMON_FAILURE_H
#define CUDA_COMMON_FAILURE_H

#include <convrig/backend.h>

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The arguments may include an earlier failure. */
__attribute__((format(printf, 1, 2), returns_nonnull)) const char *fail(const char *format, ...);

/* `what` is cut at its first parenthesis, so that the text of a call yields its name. */
const char *cuda_failure(cudaError_t error, const char *what);

/* For clean-up paths: keeps an earlier failure, whose text a later one would overwrite. */
const char *cuda_failure_after(const char *earlier, cudaError_t error, const char *what);

/* Prints a failure in `release`, which has no way to return one. */
void warn_of(const char *failure);

/* Returns CONVRIG_OK if there is no failure. Otherwise copies the failure to the plan's note, and
 * returns `status`. */
convrig_status failure_status(convrig_plan *plan, convrig_status status, const char *failure);

#ifdef __cplusplus
}
#endif

#define CUDA_FAILURE(call) cuda_failure(call, #call)
#define CUDA_FAILURE_AFTER(earlier, call) cuda_failure_after(earlier, call, #call)

#define TRY(expression)                                                                            \
    do {                                                                                           \
        const char *try_failure = (expression);                                                    \
        if (try_failure)                                                                           \
            return try_failure;                                                                    \
    } while (0)

#define TRY_CUDA(call) TRY(cuda_failure(call, #call))

#endif
