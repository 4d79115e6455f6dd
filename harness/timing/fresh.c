#include "timing/fresh.h"

candidate fresh_copy(const candidate *original)
{
    return candidate_start(runner_copy(original->runner, original->runner->label),
                           original->problem, original->timeout);
}

void fresh_finish(candidate *copy, candidate *original)
{
    candidate_finish(copy);
    runner_free(copy->runner);
    if (candidate_live(copy)) {
        outcome_free(&copy->outcome);
        return;
    }
    outcome_free(&original->outcome);
    original->outcome = copy->outcome;
    original->outcome.while_timed = true;
    text_append(original->outcome.context, sizeof original->outcome.context,
                "%sin a fresh worker, after it had passed", *original->outcome.context ? ", " : "");
}
