/* Picks the fastest of a backend's correct candidates. It allocates its own buffers. */
#ifndef CUDA_COMMON_TUNE_H
#define CUDA_COMMON_TUNE_H

#include <convrig/backend.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    /* Fills the call's inputs, and writes the y that they must give to `expected`. */
    const char *(*expect)(const convrig_call *call, void *expected);
    const char *(*compare)(const convrig_call *call, const void *expected, bool *equal);
    /* Bits of `needs` that are cleared during the check, since kernels may differ in them. */
    uint64_t unchecked;
} tune_check;

typedef struct {
    size_t candidates;
    void *state;
    /* Candidates of one kernel share its name. The text lasts as long as the state. */
    const char *(*name)(const void *state, size_t candidate);
    size_t (*workspace_bytes)(const void *state, size_t candidate);
    /* Optional. Called before a candidate runs, if another candidate has run or the weights have
     * changed since its last run. */
    const char *(*set_up)(void *state, size_t candidate, const convrig_call *call);
    const char *(*run)(void *state, size_t candidate, const convrig_call *call);
    /* Optional. If one candidate is wrong, all candidates of its kernel are thrown out. */
    const tune_check *check;
} tune_job;

typedef struct {
    size_t winner;
    bool none_usable; /* the tuning failed, but the CUDA context still works */
    /* The end of the plan's note. It is empty, or like "; threw out a, b as wrong". */
    char remarks[224];
} tune_result;

/* The buffers are large enough for `call->problem` in any layout. Where they do not fit in device
 * memory the first candidate wins, and the harness says what the case needs.
 *
 * A candidate that refuses to run, or whose workspace does not fit, is thrown out. One that harms
 * the device fails the tuning, which names it. A lone candidate is run once, and neither checked
 * nor timed: the harness explains a wrong output better. */
const char *tune(const tune_job *job, const convrig_call *call, tune_result *result);

#ifdef __cplusplus
}
#endif

#endif
