/* One way to compute a convolution in NC1HWC0. cpu-direct, cpu-winograd and cpu-im2col each run
 * their own, and cpu chooses among them all. */
#ifndef CPU_COMMON_METHOD_H
#define CPU_COMMON_METHOD_H

#include "common/isa.h"

typedef struct {
    uint64_t takes;
    int variants; /* of its blocking. Variant 0 is the best guess. */
    /* Fills the plan as a backend's does. Says CONVRIG_UNSUPPORTED of a variant that does not suit
     * the case, or that would repeat another. */
    convrig_status (*prepare)(const convrig_call *call, isa set, int variant, convrig_plan *plan);
    void (*pack_weights)(const void *state, const convrig_call *call); /* may be NULL */
    void (*run)(const void *state, const convrig_call *call);
    void (*release)(void *state);
} method;

/* Makes `plan` that of a backend whose other three functions are the ones below. */
convrig_status method_prepare(const method *chosen, const convrig_call *call, isa set, int variant,
                              convrig_plan *plan);
convrig_status method_pack_weights(const convrig_call *call, convrig_plan *plan);
convrig_status method_run(const convrig_call *call, convrig_plan *plan);
void method_release(convrig_plan *plan);

/* The members of such a backend, but for its name, `takes` and `prepare`. */
#define METHOD_BACKEND                                                                             \
    .abi_version = CONVRIG_ABI_VERSION, .layout = CONVRIG_NC1HWC0, .memory = CONVRIG_HOST,         \
    .pack_weights = method_pack_weights, .run = method_run, .release = method_release

#endif
