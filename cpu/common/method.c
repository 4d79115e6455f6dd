#include "common/method.h"

#include "common/options.h"

#include <stdlib.h>

typedef struct {
    const method *chosen;
    void *state;
} prepared_method;

convrig_status method_prepare(const method *chosen, const convrig_call *call, isa set, int variant,
                              convrig_plan *plan)
{
    prepared_method *made = malloc(sizeof *made);
    if (!made)
        return plan_note(plan, CONVRIG_ERROR, "out of memory");
    *plan = (convrig_plan){0};
    convrig_status status = chosen->prepare(call, set, variant, plan);
    if (status != CONVRIG_OK) {
        free(made);
        return status;
    }
    *made = (prepared_method){chosen, plan->state};
    plan->state = made;
    return CONVRIG_OK;
}

convrig_status method_pack_weights(const convrig_call *call, convrig_plan *plan)
{
    const prepared_method *self = plan->state;
    if (self->chosen->pack_weights)
        self->chosen->pack_weights(self->state, call);
    return CONVRIG_OK;
}

convrig_status method_run(const convrig_call *call, convrig_plan *plan)
{
    const prepared_method *self = plan->state;
    self->chosen->run(self->state, call);
    return CONVRIG_OK;
}

void method_release(convrig_plan *plan)
{
    prepared_method *self = plan->state;
    self->chosen->release(self->state);
    free(self);
}
