#include "session/fuzz/shrink_failures.h"

#include "base/interrupt.h"
#include "check/diagnose.h"
#include "render/terminal.h"
#include "session/fuzz/shrink.h"
#include "session/reproduce.h"

static const double SECONDS_TO_SHRINK = 120;

typedef struct {
    verifier *verifying;
    runner *kernel;
    row_status status;
    fault_kind fault;
} symptom;

static bool fails_alike(void *context, const conv_problem *reduced)
{
    const symptom *original = context;
    candidate again = verify_afresh(original->verifying, original->kernel, reduced, NULL, 0);
    /* An overrun is a crash or a plain failure by where the buffer's end falls in its page. */
    bool alike = status_is_failure(again.outcome.status) &&
                 again.outcome.fault == original->fault &&
                 (original->fault || again.outcome.status == original->status);
    outcome_free(&again.outcome);
    return alike;
}

/* Returns why the case is not the smallest, or NULL. */
static const char *shrink_group(session *self, runner *kernel, failure_group *group)
{
    verifier *verifying = &self->verifier;
    conv_problem problem = group->problem;
    candidate first = verify_afresh(verifying, kernel, &problem, NULL, 0);
    symptom original = {verifying, kernel, first.outcome.status, first.outcome.fault};
    outcome_free(&first.outcome);
    if (!status_is_failure(original.status))
        return "it does not fail on its own";
    bool finished = shrink(&problem, fails_alike, &original, SECONDS_TO_SHRINK);

    candidate smallest = verify_afresh(verifying, kernel, &problem, NULL, 0);
    diagnose(verifying, &smallest);
    bool fails = status_is_failure(smallest.outcome.status);
    /* The group keeps its own evidence, which shows patterns that a tiny case is too small for. */
    if (fails) {
        group->problem = problem;
        group->shrunk = outcome_detail(&smallest.outcome);
        reproduce_set(&group->row, self->given, kernel, &problem, &(outcome){0});
    }
    outcome_free(&smallest.outcome);
    return !fails ? "it fails only at times" : finished ? NULL : "the time for that ran out";
}

void session_shrink_failures(session *self)
{
    for (size_t i = 0; self->report.view.backends && i < self->backends.count; i++) {
        runner *kernel = self->backends.items[i].runner;
        failure_list *failures = &self->report.view.backends[i].failures;
        size_t shown = failures_rank(failures, self->given->verbose);
        for (size_t j = 0; j < shown && !interrupt_requested(); j++) {
            failure_group *group = &failures->groups[j];
            progress_show((double)j / (double)shown,
                          text_short("shrinking %s", group->case_name).text);
            const char *reason = shrink_group(self, kernel, group);
            if (reason && !interrupt_requested())
                string_list_take(&self->notes,
                                 alloc_format("%s: %s could not be shrunk to the end: %s",
                                              kernel->label, group->case_name, reason));
        }
        failures_merge_equal(failures);
    }
}
