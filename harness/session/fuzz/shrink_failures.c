#include "session/fuzz/shrink_failures.h"

#include "base/interrupt.h"
#include "check/diagnose.h"
#include "render/terminal.h"
#include "session/fuzz/effort.h"
#include "session/fuzz/shrink.h"
#include "session/reproduce.h"

#include <math.h>

static const double SECONDS_TO_SHRINK = 120;
/* Some faults need a large case, and then every try is slow. */
static const double SECONDS_FOR_LARGE_TRIES = 10, LARGE_SIZE = 1 << 20;

typedef struct {
    verifier *verifying;
    runner *kernel;
    row_status status;
    fault_kind fault;
    const trial *shown_by; /* a single call that is enough for a large case, or NULL */
    double large_seconds;  /* that are left for such cases */
} symptom;

static bool fails_alike_in(const symptom *original, const conv_problem *reduced, const trial *only)
{
    candidate again = verify_afresh(original->verifying, original->kernel, reduced, only, 0);
    /* An overrun is a crash or a plain failure by where the buffer's end falls in its page. */
    bool alike = status_is_failure(again.outcome.status) &&
                 again.outcome.fault == original->fault &&
                 (original->fault || again.outcome.status == original->status);
    outcome_free(&again.outcome);
    return alike;
}

static bool is_large(const conv_problem *problem)
{
    return effort_size(problem) > LARGE_SIZE;
}

static bool fails_alike(void *context, const conv_problem *reduced)
{
    symptom *original = context;
    if (!is_large(reduced))
        return fails_alike_in(original, reduced, NULL);
    double start = clock_seconds();
    bool alike =
        original->large_seconds >= 0 && fails_alike_in(original, reduced, original->shown_by);
    original->large_seconds -= clock_seconds() - start;
    return alike;
}

/* Returns why the case is not the smallest, or NULL. */
static const char *shrink_group(session *self, runner *kernel, failure_group *group)
{
    verifier *verifying = &self->verifier;
    conv_problem problem = group->problem;
    candidate first = verify_afresh(verifying, kernel, &problem, NULL, 0);
    symptom original = {verifying, kernel, first.outcome.status, first.outcome.fault,
                        .large_seconds =
                            self->given->command == FUZZ ? SECONDS_FOR_LARGE_TRIES : INFINITY};
    outcome_free(&first.outcome);
    if (!status_is_failure(original.status))
        return "it does not fail on its own";
    static const trial exact_pass = {.where = AGAINST_UPPER};
    if (is_large(&problem) && fails_alike_in(&original, &problem, &exact_pass))
        original.shown_by = &exact_pass;
    bool finished = shrink(&problem, fails_alike, &original, SECONDS_TO_SHRINK) &&
                    (original.large_seconds >= 0 || !is_large(&problem));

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
