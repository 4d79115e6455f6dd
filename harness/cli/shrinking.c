/* Shrinks the case that stands for each group of failures, before the summary shows it. */
#include "cli/job.h"

#include "base/interrupt.h"
#include "check/diagnose.h"
#include "report/terminal.h"
#include "session/fuzz/shrink.h"

static const double SECONDS_TO_SHRINK = 120;

typedef struct {
    verifier *judge;
    backend *runner;
    row_status status;
    fault_kind fault;
} symptom;

static bool fails_alike(void *context, const convrig_problem *smaller)
{
    const symptom *original = context;
    candidate again = verify_afresh(original->judge, original->runner, smaller, NULL, 0);
    /* An overrun is a crash or a plain failure by where the buffer's end falls in its page. */
    bool alike = status_is_failure(again.outcome.status) &&
                 again.outcome.fault == original->fault &&
                 (original->fault || again.outcome.status == original->status);
    outcome_free(&again.outcome);
    return alike;
}

/* Returns why the case is not the smallest, or NULL. */
static const char *shrink_group(verifier *judge, backend *runner, failure_group *group)
{
    convrig_problem problem = group->problem;
    candidate first = verify_afresh(judge, runner, &problem, NULL, 0);
    symptom original = {judge, runner, first.outcome.status, first.outcome.fault};
    outcome_free(&first.outcome);
    if (!status_is_failure(original.status))
        return "it does not fail on its own";
    bool finished = shrink(&problem, fails_alike, &original, SECONDS_TO_SHRINK);

    candidate smallest = verify_afresh(judge, runner, &problem, NULL, 0);
    diagnose(judge, &smallest);
    bool fails = status_is_failure(smallest.outcome.status);
    if (fails)
        failures_set_shrunk(group, &problem, &smallest.outcome);
    outcome_free(&smallest.outcome);
    return !fails ? "it fails only at times" : finished ? NULL : "the time for that ran out";
}

void job_shrink_failures(job *self)
{
    for (size_t i = 0; i < self->backends.count; i++) {
        backend *runner = &self->backends.items[i];
        failure_list *failures = &self->report.records[i].failures;
        size_t shown = failures_rank(failures, self->given->verbose);
        for (size_t j = 0; j < shown && !interrupt_requested(); j++) {
            failure_group *group = &failures->groups[j];
            progress_show((double)j / (double)shown,
                          text_short("shrinking %s", group->case_name).text);
            const char *reason = shrink_group(&self->verifier, runner, group);
            if (reason && !interrupt_requested())
                string_list_take(&self->notes,
                                 alloc_format("%s: %s could not be shrunk to the end: %s",
                                              runner->label, group->case_name, reason));
        }
        failures_merge_equal(failures);
    }
}
